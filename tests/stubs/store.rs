//! A trait with each kind of receiver, and several error types.

use std::sync::Arc;

use method_retry::{Aborted, Failure, method_retry};

use crate::Reply;
use crate::support::{ApiError, Flaky};

#[method_retry(no_arc)]
pub(crate) trait Store: Sized {
    type Error: Failure + From<Aborted>;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn load(&mut self) -> Result<usize, Self::Error>;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn text(&self) -> Result<usize, String>;

    #[method_retry(initial_interval_secs = 1)]
    async fn close(self) -> Reply<usize>;

    #[method_retry(initial_interval_secs = 1)]
    async fn probe(flaky: &Flaky) -> Reply<usize>;

    fn slot(&mut self) -> Reply<&mut Arc<Flaky>>;

    fn into_list(self) -> Vec<Self> {
        vec![self]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Disk(pub Arc<Flaky>);

impl Store for Disk {
    type Error = ApiError;

    async fn load(&mut self) -> Reply<usize> {
        self.0.call().await
    }

    async fn text(&self) -> Result<usize, String> {
        self.0.call().await.map_err(|error| error.to_string())
    }

    async fn close(self) -> Reply<usize> {
        self.0.call().await
    }

    async fn probe(flaky: &Flaky) -> Reply<usize> {
        flaky.call().await
    }

    fn slot(&mut self) -> Reply<&mut Arc<Flaky>> {
        Ok(&mut self.0)
    }
}
