//! The attribute beside other macros, and inside them.

use std::cell::Cell;

use method_retry::method_retry;

use crate::Reply;
use crate::client::{Client, Connection, client};
use crate::support::{ApiError, Flaky};

#[tokio::test(start_paused = true)]
async fn instrument_works_on_either_side() {
    #[tracing::instrument]
    #[method_retry(initial_interval_secs = 1)]
    async fn above(flaky: &Flaky) -> Reply<usize> {
        flaky.call().await
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [connection])]
    #[tracing::instrument(skip(connection), err)]
    async fn below(flaky: &Flaky, connection: Connection) -> Reply<u32> {
        connection.0.set(connection.0.get() + 1);
        flaky.call().await.map(|_| connection.0.get())
    }

    #[method_retry(initial_interval_ms = 1)]
    #[tracing::instrument(ret)]
    fn blocking(flaky: &Flaky) -> Reply<usize> {
        flaky.hit()
    }

    assert_eq!(above(&Flaky::new(2)).detailed().await.unwrap(), 3);
    assert_eq!(below(&Flaky::new(2), Connection(Cell::new(0))).await, Ok(3));
    assert_eq!(blocking(&Flaky::new(2)), Ok(3));
}

macro_rules! method {
    ($name:ident($this:ident, $argument:ident: $type:ty) -> $output:ty, $wait:expr, $stop:pat, $body:block) => {
        #[method_retry(initial_interval_ms = $wait, do_not_retry = [$stop])]
        async fn $name(&mut $this, $argument: $type) -> $output $body
    };
}

impl Client {
    method!(written(self, log: &mut Vec<u32>) -> Reply<usize>, 2 + 3, ApiError::Status(_), {
        self.calls += 1;
        log.push(self.calls);
        self.flaky.call().await
    });
}

#[tokio::test(start_paused = true)]
async fn functions_written_by_macros_work() {
    let (mut client, mut log) = (client(2), Vec::new());
    assert_eq!(client.written(&mut log).await, Ok(3));
    assert_eq!((log, client.flaky.waits()), (vec![1, 2, 3], vec![5, 10]));
}
