//! A tower `Layer` driven by [`RetryOptions`](crate::RetryOptions).

mod buffer;
mod buffered;
mod exchange;
mod layer;
pub(crate) mod replay;
mod request;
pub(crate) mod tether;

pub use buffered::{BufferedRetryLayer, BufferedRetryService};
pub use exchange::ResponseFuture;
pub use layer::{RetryLayer, RetryService};
pub use replay::ReplayBody;
pub use request::{Idempotent, RetryRequest};
