//! A tower `Layer` driven by [`RetryOptions`](crate::RetryOptions).

mod buffer;
mod buffered;
mod exchange;
mod hedged;
mod layer;
pub(crate) mod replay;
mod request;
mod sending;
pub(crate) mod tether;

pub use buffered::{BufferedRetryLayer, BufferedRetryService};
pub use exchange::ResponseFuture;
pub use hedged::HedgedResponseFuture;
pub use layer::{RetryLayer, RetryService};
pub use replay::ReplayBody;
pub use request::{Idempotent, RetryRequest};
