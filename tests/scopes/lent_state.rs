//! Closures that borrow mutable state.

use std::fmt::Write;

use method_retry::{StopReason, retry_with};
use tokio::time::sleep;

use crate::support::{ApiError, every, secs};
use crate::why;

struct Transaction<'a> {
    log: &'a mut (dyn Write + Send),
    failures: u32,
}

impl Transaction<'_> {
    async fn execute(&mut self, statement: &str) -> Result<(), ApiError> {
        tokio::task::yield_now().await;
        self.log.write_str(statement).unwrap();
        let Some(left) = self.failures.checked_sub(1) else { return Ok(()) };
        self.failures = left;
        Err(ApiError::Busy)
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_send_though_the_state_and_the_closure_hold_references() {
    async fn run(transaction: &mut Transaction<'_>, statement: &str) {
        let options = every(1).build();
        let block =
            retry_with(&options, transaction, |mut it| async move { it.execute(statement).await });
        block.await.unwrap();
        retry_with(&options, transaction, async |mut it| it.execute(statement).await)
            .await
            .unwrap();
    }

    let task = tokio::spawn(async {
        let (mut log, statement) = (String::new(), String::from("a"));
        run(&mut Transaction { log: &mut log, failures: 2 }, &statement).await;
        log
    });
    assert_eq!(task.await.unwrap(), "aaaa");
}

#[tokio::test(start_paused = true)]
async fn a_cut_attempt_gives_the_state_back() {
    let (options, mut counts) =
        (every(1).maximum_attempts(3).attempt_timeout(secs(1)).build(), [0]);
    let call = retry_with(&options, &mut counts[..], |mut counts| async move {
        counts[0] += 1;
        sleep(secs(9)).await;
        Ok::<_, ApiError>(())
    });
    assert_eq!(why(call.await), (StopReason::TimedOut, 3));
    assert_eq!(counts, [3]);
}

#[tokio::test(start_paused = true)]
#[should_panic = "still holds its `Lent` state"]
async fn state_that_is_not_given_back_is_named_in_the_panic() {
    let (mut state, mut hoard) = (0, Vec::new());
    let keep = |lent| {
        hoard.push(lent);
        async { Err::<(), _>(ApiError::Busy) }
    };
    _ = retry_with(&every(1).maximum_attempts(2).build(), &mut state, keep).await;
}
