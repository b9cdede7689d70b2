//! The ways a call can end without success.

mod aborted;
mod retry_error;

pub use aborted::Aborted;
pub use retry_error::RetryError;
