//! The `hedge` key on each kind of function, and what it costs in memory.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use method_retry::{Hedge, PolicyField, PolicyLayer, method_retry};

use crate::script::{HANGS, Script, eager, fails, fetch, ok};
use crate::support::{ApiError, ms};

static SHARED: LazyLock<Hedge> = LazyLock::new(eager);

fn slow_first() -> Script {
    Script::new([ok(50), ok(1)])
}

#[derive(Clone)]
struct Client {
    hedge: Option<Arc<Hedge>>,
}

impl Client {
    #[method_retry(initial_interval_ms = 1, hedge = self.hedge)]
    async fn borrowed(&self, script: &Script, key: String) -> Result<String, ApiError> {
        Ok(key + &script.call().await?.to_string())
    }

    #[method_retry(initial_interval_ms = 1, hedge = self.hedge)]
    async fn owned(self, script: Arc<Script>) -> Result<usize, ApiError> {
        script.call().await
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_may_hold_the_hedge_or_none() {
    for (hedge, winner) in [(Some(Arc::new(eager())), 2), (None, 1)] {
        let calls = async move {
            let client = Client { hedge };
            assert_eq!(client.borrowed(&slow_first(), "k".into()).await, Ok(format!("k{winner}")));
            assert_eq!(client.owned(slow_first().into()).await, Ok(winner));
        };
        tokio::spawn(calls).await.unwrap();
    }
}

#[method_retry]
trait Store {
    #[method_retry(initial_interval_ms = 1, hedge = SHARED)]
    async fn get(&self) -> Result<usize, ApiError>;
}

impl Store for Script {
    async fn get(&self) -> Result<usize, ApiError> {
        self.call().await
    }
}

#[async_trait::async_trait]
trait Boxed {
    async fn boxed(&self) -> Result<usize, ApiError>;
}

#[async_trait::async_trait]
impl Boxed for Script {
    #[method_retry(initial_interval_ms = 1, hedge = &SHARED)]
    async fn boxed(&self) -> Result<usize, ApiError> {
        self.call().await
    }
}

#[tokio::test(start_paused = true)]
async fn stubs_and_boxed_methods_are_hedged() {
    assert_eq!(StoreStub::builder(slow_first()).build().unwrap().get().await, Ok(2));
    assert_eq!(slow_first().boxed().await, Ok(2));
}

#[test]
fn a_body_beside_tokio_main_is_hedged() {
    #[method_retry(initial_interval_ms = 1, hedge = SHARED)]
    #[tokio::main(flavor = "current_thread", start_paused = true)]
    async fn run(script: &Script) -> Result<usize, ApiError> {
        script.call().await
    }
    assert_eq!(run(&slow_first()), Ok(2));
}

#[tokio::test(start_paused = true)]
async fn a_call_is_send_though_its_error_is_not() {
    #[method_retry(initial_interval_ms = 1, hedge = SHARED)]
    async fn local(script: &Script) -> Result<usize, Rc<ApiError>> {
        script.call().await.map_err(Rc::new)
    }
    let call = async { local(&Script::new([ok(50), fails(1, ApiError::Busy)])).await.ok() };
    assert_eq!(tokio::spawn(call).await.unwrap(), Some(1));
}

#[tokio::test(start_paused = true)]
async fn either_copy_can_report_progress() {
    #[method_retry(initial_interval_ms = 100, maximum_attempts = 2, attempt = attempt, hedge = SHARED)]
    async fn resume(script: &Script, reporter: usize) -> Result<usize, ApiError> {
        let request = script.starts().len() + 1;
        let result = script.call().await;
        if request == reporter {
            attempt.progressed();
        }
        result
    }
    for (reporter, expected) in [(0, Err(ApiError::Busy)), (2, Ok(4)), (3, Ok(4))] {
        let busy = |millis| fails(millis, ApiError::Busy);
        let script = Script::new([busy(1), busy(20), busy(20), ok(1)]);
        assert_eq!(resume(&script, reporter).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn an_engine_sees_the_key_and_runs_one_copy() {
    let (hedge, script) = (eager(), Script::new([ok(50), HANGS]));
    let policy = fetch(&hedge, &script).policy().unwrap();
    assert_eq!(policy.layer_of(PolicyField::Hedge), PolicyLayer::Annotation);
    assert_eq!(fetch(&hedge, &script).once(1, None).await.unwrap(), 1);
    assert_eq!(script.starts(), [0]);
}

#[test]
fn a_fast_first_copy_allocates_nothing_and_copies_leave_nothing() {
    #[method_retry(initial_interval_ms = 1, hedge = hedge)]
    async fn wait(hedge: &Hedge, millis: u64) -> Result<(), ApiError> {
        tokio::time::sleep(ms(millis)).await;
        Ok(())
    }

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    let hedge = Hedge::new();
    let calls = |slow_millis| {
        runtime.block_on(async {
            for call in 0..2000 {
                wait(&hedge, if call % 50 == 0 { slow_millis } else { 10 }).await.unwrap();
            }
        });
    };
    calls(1000);
    assert_eq!(allocation_counter::measure(|| calls(10)).count_total, 0);
    let hedged = allocation_counter::measure(|| calls(1000));
    assert!(hedged.count_total > 0);
    assert_eq!(hedged.bytes_current, 0);
}

#[tokio::test(start_paused = true)]
async fn an_engines_single_attempts_teach_the_hedge_nothing() {
    let hedge = Hedge::new();
    for _ in 0..200 {
        assert_eq!(fetch(&hedge, &Script::new([ok(50)])).once(1, None).await.unwrap(), 1);
    }
    assert_eq!(hedge.delay(), None);
}
