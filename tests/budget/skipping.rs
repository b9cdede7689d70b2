//! What becomes of a turn that the budget cannot fund.

use std::error::Error;
use std::sync::Arc;

use method_retry::{RetryBudget, StopReason, method_retry, retry, retry_blocking, retry_if};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::support::{ApiError, Flaky, every, ms, secs};

#[method_retry(initial_interval_ms = 100, maximum_attempts = 4, budget = budget)]
async fn call(flaky: Arc<Flaky>, budget: RetryBudget) -> Result<usize, ApiError> {
    flaky.call().await
}

fn fixed(tokens: u32) -> RetryBudget {
    RetryBudget::with_refill(tokens, 0)
}

#[tokio::test(start_paused = true)]
async fn a_skipped_turn_counts_toward_the_limit_but_is_no_attempt() {
    let flaky = Arc::new(Flaky::always());
    let error = call(flaky.clone(), fixed(1)).detailed().await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::BudgetExhausted, 2));
    assert_eq!(error.last_error(), Some(&ApiError::Busy));
    assert_eq!((flaky.starts(), flaky.elapsed()), (vec![0, 100], 700));
}

#[tokio::test(start_paused = true)]
async fn a_later_turn_runs_once_there_is_a_token() {
    let budget = RetryBudget::with_refill(1, 1);
    call(Arc::new(Flaky::always()), budget.clone()).await.unwrap_err();
    let flaky = Arc::new(Flaky::new(1));
    let earn = async {
        sleep(ms(350)).await;
        call(Arc::new(Flaky::new(0)), budget.clone()).await
    };
    assert_eq!(tokio::join!(call(flaky.clone(), budget.clone()), earn), (Ok(2), Ok(1)));
    assert_eq!(flaky.starts(), [0, 700]);
}

#[tokio::test(start_paused = true)]
async fn fail_fast_ends_the_call_before_the_wait() {
    let flaky = Arc::new(Flaky::always());
    let error = call(flaky.clone(), fixed(1).fail_fast()).detailed().await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::BudgetExhausted, 2));
    assert_eq!((error.last_error(), flaky.elapsed()), (Some(&ApiError::Busy), 100));
}

#[tokio::test(start_paused = true)]
async fn no_call_waits_past_its_time_limit() {
    for options in [every(100).expiration(secs(1)), every(100).total_timeout(secs(1))] {
        let (flaky, options) = (Flaky::always(), options.budget(fixed(0)).build());
        let error = retry(&options, || flaky.call()).await.unwrap_err();
        assert_eq!((error.reason(), flaky.elapsed()), (StopReason::BudgetExhausted, 700));
    }
}

#[tokio::test(start_paused = true)]
async fn every_driver_ends_with_the_last_error() {
    let options = every(1).maximum_attempts(3).budget(fixed(0)).build();
    let flaky = Flaky::always();
    let boxed = || async { flaky.call().await.map_err(Box::<dyn Error + Send + Sync>::from) };
    let erased = || async { flaky.call().await.map_err(anyhow::Error::new) };
    let text = || async { flaky.call().await.map_err(|it| it.to_string()) };
    let endings = [
        format!("{:#}", retry(&options, || flaky.call()).await.unwrap_err()),
        format!("{:#}", retry(&options, boxed).await.unwrap_err()),
        format!("{:#}", retry(&options, erased).await.unwrap_err()),
        format!("{:#}", retry_if(&options, text, |_| true).await.unwrap_err()).replace('"', ""),
        format!("{:#}", retry_blocking(&options, || flaky.hit()).unwrap_err()),
    ];
    assert_eq!(endings, ["gave up after 1 attempt (retry budget exhausted): busy"; 5]);
}

#[cfg(feature = "tower")]
#[tokio::test(start_paused = true)]
async fn the_layer_returns_the_last_response() {
    use tower::{Layer, ServiceExt};

    let (flaky, options) = (Flaky::new(0), every(1).maximum_attempts(3).budget(fixed(0)).build());
    let service = tower::service_fn(|_| async {
        Ok::<_, ApiError>(http::Response::builder().status(503).body(flaky.hit()?).unwrap())
    });
    let layered = method_retry::tower::RetryLayer::new(options).layer(service);
    let response = layered.oneshot(http::Request::new(String::new())).await.unwrap();
    assert_eq!((response.status().as_u16(), flaky.attempts()), (503, 1));
}

#[tokio::test(start_paused = true)]
async fn a_call_that_cannot_keep_its_error_sends_nothing_unfunded() {
    #[method_retry(initial_interval_ms = 100, maximum_attempts = 4, budget = fixed(0))]
    async fn boxed(flaky: &Flaky) -> Result<usize, Box<dyn Error>> {
        Ok(flaky.hit()?)
    }

    #[method_retry(initial_interval_ms = 100, maximum_attempts = 4, budget = fixed(1))]
    async fn with_no_conversion(flaky: &Flaky) -> Result<usize, std::rc::Rc<ApiError>> {
        Ok(flaky.hit()?)
    }

    let flaky = Flaky::always();
    let text = boxed(&flaky).await.unwrap_err().to_string();
    assert_eq!((&*text, flaky.attempts()), ("retry budget exhausted; the last error was: busy", 1));

    let flaky = Flaky::always();
    assert_eq!(*with_no_conversion(&flaky).await.unwrap_err(), ApiError::Busy);
    assert_eq!((flaky.starts(), flaky.elapsed()), (vec![0, 100], 100));
}

#[tokio::test(start_paused = true)]
async fn a_call_in_a_long_wait_makes_no_crowd() {
    let budget = RetryBudget::default();
    let hourly = every(3_600_000).budget(budget.clone()).build();
    tokio::spawn(retry(&hourly, || async { Err::<(), _>(ApiError::Busy) }));
    for _ in 0..6 {
        let error = call(Arc::new(Flaky::always()), budget.clone()).detailed().await.unwrap_err();
        assert_eq!(error.attempts(), 4);
    }
}

#[tokio::test(start_paused = true)]
async fn skipped_waits_refill_the_budget() {
    let (flaky, options) = (Flaky::new(5), every(1000).budget(RetryBudget::new(1)).build());
    let scope = method_retry::RetryScope::new().skip_waits();
    assert_eq!(scope.run(retry(&options, || flaky.call())).await.unwrap(), 6);
    assert_eq!(flaky.elapsed(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_call_with_no_last_turn_drops_its_error_before_the_wait() {
    let (held, options) = (Arc::new(()), every(1000).budget(fixed(0)).build());
    let call = retry_if(&options, || async { Err::<(), _>(held.clone()) }, |_| true);
    tokio::select! {
        _ = call => panic!("it has no limit"),
        () = async { sleep(ms(500)).await; assert_eq!(Arc::strong_count(&held), 1) } => {}
    }
}

#[tokio::test(start_paused = true)]
async fn a_lone_caller_gets_all_its_retries_call_after_call() {
    for budget in [RetryBudget::default(), RetryBudget::default().with_breaker()] {
        let options = every(100).maximum_interval(secs(5)).maximum_attempts(10);
        let options = options.attempt_timeout(secs(1)).budget(budget.clone()).build();
        for round in 0..30 {
            let flaky = Flaky::always().taking(secs(round % 2 * 9));
            sleep(secs(1)).await;
            assert_eq!(retry(&options, || flaky.call()).await.unwrap_err().attempts(), 10);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn one_batch_that_fits_the_bucket_is_no_outage() {
    let budget = RetryBudget::default();
    let calls: JoinSet<_> =
        (0..30).map(|_| call(Arc::new(Flaky::new(3)), budget.clone())).collect();
    assert_eq!(calls.join_all().await, vec![Ok(4); 30]);
}

#[tokio::test(start_paused = true)]
async fn an_outage_adds_only_a_bucket_of_retries() {
    let (server, budget) = (Arc::new(Flaky::always()), RetryBudget::default());
    let calls: JoinSet<_> = (0..10_000).map(|_| call(server.clone(), budget.clone())).collect();
    assert_eq!(calls.join_all().await, vec![Err(ApiError::Busy); 10_000]);
    // Time adds one token during the 700 ms.
    assert_eq!(server.attempts(), 10_101);
}
