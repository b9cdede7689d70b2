//! The attribute beside `#[tokio::main]` and `#[tokio::test]`.

use std::io;

use method_retry::{RetryOptions, method_retry};
use tokio::time::sleep;

use crate::Reply;
use crate::support::{ApiError, Flaky, every, secs};

/// Succeeds after a minute, unless it is cut.
async fn slow() -> Reply<()> {
    sleep(secs(60)).await;
    Ok(())
}

#[test]
fn a_total_timeout_cuts_on_either_side_of_main() {
    #[method_retry(initial_interval_secs = 1, total_timeout_secs = 5)]
    #[tokio::main(flavor = "current_thread", start_paused = true)]
    async fn above() -> Reply<()> {
        slow().await
    }

    #[tokio::main]
    #[method_retry(initial_interval_secs = 1, total_timeout_ms = 1)]
    async fn below() -> Reply<()> {
        slow().await
    }

    assert!(matches!(above(), Err(ApiError::Aborted(_))));
    assert!(matches!(below(), Err(ApiError::Aborted(_))));
}

#[test]
fn a_timeout_from_options_cuts_and_arguments_are_fresh() {
    #[tokio::main(flavor = "current_thread", start_paused = true)]
    #[method_retry(options = options)]
    async fn run(flaky: &Flaky, mut body: Vec<u8>, options: &RetryOptions) -> Reply<Vec<u8>> {
        body.push(1);
        if flaky.hit().is_err() {
            slow().await?;
        }
        Ok(body)
    }

    let flaky = Flaky::new(2);
    assert_eq!(run(&flaky, vec![0], &every(1).attempt_timeout(secs(5)).build()), Ok(vec![0, 1]));
    assert_eq!(flaky.attempts(), 3);
}

#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5, attempt = attempt)]
#[tokio::test(start_paused = true)]
async fn an_attempt_timeout_cuts_above_test() -> Reply<()> {
    if attempt.number() < 3 {
        slow().await?;
    }
    assert_eq!(attempt.number(), 3);
    Ok(())
}

#[tokio::test(start_paused = true)]
#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5, attempt = attempt)]
async fn an_attempt_timeout_cuts_below_test() -> Reply<()> {
    if attempt.number() < 3 {
        slow().await?;
    }
    assert_eq!(attempt.number(), 3);
    Ok(())
}

#[test]
fn with_nothing_to_cut_each_attempt_has_its_own_runtime() {
    #[method_retry(initial_interval_ms = 1)]
    #[tokio::main(flavor = "current_thread")]
    async fn run(flaky: &Flaky) -> Reply<usize> {
        tokio::spawn(slow());
        flaky.hit()?;
        Ok(tokio::runtime::Handle::current().metrics().num_alive_tasks())
    }

    assert_eq!(run(&Flaky::new(2)), Ok(1));
}

#[test]
fn a_runtime_that_the_body_starts_itself_is_part_of_the_attempt() {
    #[method_retry(initial_interval_ms = 1, total_timeout_secs = 600)]
    fn run(flaky: &Flaky) -> io::Result<usize> {
        let body = async { flaky.attempts() };
        flaky.hit().map_err(|_| io::ErrorKind::ConnectionReset)?;
        Ok(tokio::runtime::Builder::new_current_thread().build()?.block_on(body))
    }

    assert_eq!(run(&Flaky::new(2)).unwrap(), 3);
}
