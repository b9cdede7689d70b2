//! The operation behind an `#[async_trait]` method.

use async_trait::async_trait;
use method_retry::method_retry;

use super::peers::plain;
use crate::work::{ATTEMPTS, CAP, Reply, Script, WAIT, work};

#[async_trait]
pub trait Boxed<const BYTES: usize>: Sync {
    async fn call(&self, script: &Script) -> Reply;
}

macro_rules! implementations {
    ($($(#[$attribute:meta])* $name:ident $($function:ident)::+,)*) => {$(
        pub struct $name;

        #[async_trait]
        impl<const BYTES: usize> Boxed<BYTES> for $name {
            $(#[$attribute])*
            async fn call(&self, script: &Script) -> Reply {
                $($function)::+::<BYTES>(script).await
            }
        }
    )*};
}

implementations! {
    Bare work,
    Backon plain::backon,
    TokioRetry plain::tokio_retry,
    Tryhard plain::tryhard,
    RetryIf plain::retry_if,
    #[method_retry(initial_interval = WAIT, maximum_interval = CAP, maximum_attempts = ATTEMPTS)]
    Ours work,
}
