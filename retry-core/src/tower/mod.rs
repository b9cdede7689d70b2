//! A tower `Layer` driven by [`RetryOptions`](crate::RetryOptions).

mod exchange;
mod layer;
mod request;

pub use exchange::ResponseFuture;
pub use layer::{RetryLayer, RetryService};
pub use request::{Idempotent, RetryRequest};
