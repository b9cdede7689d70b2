//! Policies by name: the list of annotated functions, and the config that selects among them.

mod budgets;
mod check;
mod fault;
mod function;
mod read;
mod retry_config;
mod selection;

pub use fault::{ConfigFault, InvalidConfig};
pub use function::{AnnotatedFunction, ErrorType, FailureNames, functions};
pub use retry_config::RetryConfig;
