//! The ways a call can end without success.

mod aborted;
mod gave_up;
mod invalid_options;
mod retry_error;
mod stop_reason;

pub use aborted::Aborted;
pub(crate) use gave_up::gave_up;
pub use invalid_options::InvalidOptions;
pub(crate) use invalid_options::Setting;
pub use retry_error::RetryError;
pub use stop_reason::StopReason;
