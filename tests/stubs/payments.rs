//! A trait with each kind of method.

use std::fmt::Display;
use std::future::Future;

use method_retry::{RetryOptions, method_retry};

use crate::Reply;
use crate::support::{ApiError, Flaky};

pub(crate) struct Ticket;

#[method_retry]
pub(crate) trait Payments {
    const CURRENCY: &'static str;
    type Receipt;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3, do_not_retry = [ApiError::NotFound, ApiError::Status(400)])]
    async fn charge(&self, order: String) -> Reply<usize>;

    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
    fn blocking(&self) -> Reply<usize>;

    #[method_retry(initial_interval_secs = 1)]
    async fn generic<V: Display + Clone>(
        &self,
        value: V,
        _: u8,
    ) -> Result<(V, Self::Receipt), ApiError>;

    #[method_retry(initial_interval_secs = 1)]
    fn sendable(&self) -> impl Future<Output = Reply<usize>> + Send;

    #[method_retry(initial_interval_secs = 1, options = retry)]
    async fn with_own(&self, retry: &RetryOptions) -> Reply<usize> {
        assert_ne!(*retry, RetryOptions::default());
        self.plain().await
    }

    #[cfg(any())]
    #[method_retry(initial_interval_secs = 1)]
    async fn absent(&self) -> Missing;

    async fn plain(&self) -> Reply<usize>;

    async fn redeem(&self, ticket: Ticket) -> Reply<usize>;

    fn label(&self) -> &'static str;

    fn ticket(&self) -> Ticket {
        Ticket
    }
}

impl Payments for Flaky {
    const CURRENCY: &'static str = "EUR";
    type Receipt = usize;

    async fn charge(&self, _: String) -> Reply<usize> {
        self.call().await
    }

    fn blocking(&self) -> Reply<usize> {
        self.hit()
    }

    async fn generic<V: Display + Clone>(&self, value: V, _: u8) -> Reply<(V, usize)> {
        Ok((value, self.call().await?))
    }

    async fn sendable(&self) -> Reply<usize> {
        self.call().await
    }

    async fn plain(&self) -> Reply<usize> {
        self.call().await
    }

    async fn redeem(&self, _: Ticket) -> Reply<usize> {
        self.call().await
    }

    fn label(&self) -> &'static str {
        "flaky"
    }
}
