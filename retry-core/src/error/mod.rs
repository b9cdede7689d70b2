//! The ways a call can end without success.

mod aborted;
mod invalid_options;
mod retry_error;
mod stop_reason;

pub use aborted::Aborted;
pub use invalid_options::InvalidOptions;
pub(crate) use invalid_options::Setting;
pub use retry_error::RetryError;
pub(crate) use retry_error::gave_up;
pub use stop_reason::StopReason;
