//! Policies in config files.

mod duration;
#[cfg(feature = "config")]
mod named;
mod options;
mod section;
mod settings;
mod value;
#[cfg(feature = "yaml")]
mod yaml;

#[cfg(feature = "config")]
pub use named::{
    AnnotatedFunction, ConfigFault, ErrorType, FailureNames, InvalidConfig, RetryConfig, functions,
};
#[cfg(feature = "yaml")]
pub use yaml::YamlError;
