//! `#[cfg]` on generic parameters.

use async_trait::async_trait;
use method_retry::method_retry;

use crate::Reply;
use crate::support::{Flaky, every};

#[method_retry]
trait Sizes<#[cfg(not(test))] Absent, #[cfg(test)] Unit> {
    #[method_retry(initial_interval_secs = 1)]
    async fn size<#[cfg(not(test))] A, #[cfg(test)] B, #[cfg(test)] const N: usize>(
        &self,
        #[cfg(not(test))] absent: A,
    ) -> Reply<usize>;

    fn plain<
        #[cfg(test)]
        #[cfg(any())] A,
        B,
    >(
        &self,
    ) -> Reply<usize>;
}

impl Sizes<u8> for Flaky {
    async fn size<B, const N: usize>(&self) -> Reply<usize> {
        self.call().await.map(|_| size_of::<[B; N]>())
    }

    #[method_retry(initial_interval_ms = 1, maximum_attempts = 1)]
    fn plain<#[cfg(any())] A, B>(&self) -> Reply<usize> {
        self.hit().map(|_| size_of::<B>())
    }
}

#[tokio::test(start_paused = true)]
async fn on_a_method_and_on_the_trait() {
    assert_eq!(SizesStub::new(Flaky::new(2)).size::<u16, 3>().await, Ok(6));
    let stub = SizesStub::builder(Flaky::new(2)).options(&every(1).build()).build().unwrap();
    assert_eq!(stub.plain::<u32>(), Ok(4));
}

#[tokio::test(start_paused = true)]
async fn under_async_trait() {
    #[method_retry]
    #[async_trait]
    trait Boxed {
        #[method_retry(initial_interval_secs = 1)]
        async fn size<#[cfg(not(test))] A: Send, #[cfg(test)] B: Send>(&self) -> Reply<usize>;
    }

    #[async_trait]
    impl Boxed for Flaky {
        async fn size<B: Send>(&self) -> Reply<usize> {
            self.call().await.map(|_| size_of::<B>())
        }
    }

    assert_eq!(BoxedStub::new(Flaky::new(2)).size::<u16>().await, Ok(2));
}
