//! A tower `Layer` driven by [`RetryOptions`](crate::RetryOptions).

mod buffer;
mod buffered;
mod exchange;
mod future;
mod hedged;
mod layer;
pub(crate) mod replay;
mod request;
mod sending;
pub(crate) mod tether;

pub use buffered::{BufferedRetryLayer, BufferedRetryService};
pub use future::{HedgedResponseFuture, ResponseFuture};
pub use layer::{RetryLayer, RetryService};
pub use replay::ReplayBody;
pub use request::{Idempotent, RetryRequest};
