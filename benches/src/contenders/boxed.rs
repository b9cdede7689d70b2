//! The operation behind an `#[async_trait]` method.

use async_trait::async_trait;
use method_retry::method_retry;

use super::peers::{plain, retried};
use crate::work::{ATTEMPTS, CAP, Reply, Script, WAIT, attempt, work};

#[async_trait]
pub trait Boxed<const BYTES: usize>: Sync {
    async fn call(&self, script: &Script) -> Reply;
}

macro_rules! implementations {
    ($script:ident, $($(#[$attribute:meta])* $name:ident => $body:expr,)*) => {$(
        pub struct $name;

        #[async_trait]
        impl<const BYTES: usize> Boxed<BYTES> for $name {
            $(#[$attribute])*
            async fn call(&self, $script: &Script) -> Reply {
                $body
            }
        }
    )*};
}

implementations! { script,
    Bare => attempt!(script),
    Backon => retried!(backon, WAIT, work::<BYTES>(script)),
    TokioRetry => retried!(tokio_retry, WAIT, work::<BYTES>(script)),
    Tryhard => retried!(tryhard, WAIT, work::<BYTES>(script)),
    RetryIf => plain::retry_if::<BYTES>(script).await,
    #[method_retry(initial_interval = WAIT, maximum_interval = CAP, maximum_attempts = ATTEMPTS)]
    Ours => attempt!(script),
}
