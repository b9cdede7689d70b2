//! Which functions a selector reaches, and where its layer lies.

use method_retry::{
    PolicyField, PolicyLayer, Preset, RetryConfig, RetryOptions, functions, method_retry,
};

use crate::support::{ApiError, Flaky, every, ms};
use crate::{Reply, function, start_with};

#[method_retry(initial_interval_ms = 1, maximum_attempts = 9, do_not_retry = [ApiError::NotFound])]
async fn free(flaky: &Flaky) -> Reply {
    flaky.call().await
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 9)]
fn free_blocking(flaky: &Flaky) -> Reply {
    flaky.hit()
}

struct Users<T>(T);

impl<T> Users<T> {
    #[method_retry(preset = Preset::STANDARD, initial_interval_ms = 1)]
    async fn get<K>(&self, _key: &K, flaky: &Flaky) -> Reply {
        let _ = &self.0;
        flaky.call().await
    }
}

#[async_trait::async_trait]
trait Boxed {
    async fn boxed(&self, flaky: &Flaky) -> Reply;
}

#[async_trait::async_trait]
impl Boxed for Users<u8> {
    #[method_retry(initial_interval_ms = 1, maximum_attempts = 9)]
    async fn boxed(&self, flaky: &Flaky) -> Reply {
        flaky.call().await
    }
}

#[method_retry]
trait Store {
    #[method_retry(initial_interval_ms = 1, maximum_attempts = 9)]
    async fn load(&self, flaky: &Flaky) -> Reply;

    async fn unannotated(&self, flaky: &Flaky) -> Reply {
        flaky.call().await
    }
}

impl Store for () {
    async fn load(&self, flaky: &Flaky) -> Reply {
        flaky.call().await
    }
}

async fn attempts(call: impl AsyncFnOnce(&Flaky) -> Reply) -> usize {
    let flaky = Flaky::always();
    call(&flaky).await.unwrap_err();
    flaky.attempts()
}

#[tokio::test(start_paused = true)]
async fn a_config_reaches_every_kind_of_function() {
    let _turn = start_with("'*': { maximum_attempts: 2 }").await;
    let counts = [
        attempts(async |it| free(it).await).await,
        attempts(async |it| free_blocking(it)).await,
        attempts(async |it| Users("").get(&1, it).await).await,
        attempts(async |it| Users(0).boxed(it).await).await,
        attempts(async |it| StoreStub::new(()).load(it).await).await,
    ];
    assert_eq!(counts, [2; 5]);
    assert_eq!(attempts(async |it| StoreStub::new(()).unannotated(it).await).await, 1);
    let options = every(1).maximum_attempts(4).build();
    let closure = method_retry::retry(&options, || async { Err::<(), _>(ApiError::Busy) });
    assert_eq!(closure.await.unwrap_err().attempts(), 4);
}

#[test]
fn functions_are_listed_by_name_without_a_call() {
    let names: Vec<_> =
        functions().filter_map(|it| it.name().strip_prefix("named::reach::")).collect();
    assert_eq!(names, ["Store::load", "Users::boxed", "Users::get", "free", "free_blocking"]);
}

#[tokio::test]
async fn the_longer_selector_wins_field_by_field_and_is_named() {
    let _turn = start_with(
        "named::reach::Users::get: { maximum_attempts: 4 }\n\
         named::reach: { maximum_attempts: 3, backoff_coefficient: 3 }\n\
         named::reach::free: { maximum_attempts: 7 }\n\
         '*': { maximum_attempts: 2, jitter: full }",
    )
    .await;
    let get = function("named::reach::Users::get");
    let table = get.policy().unwrap().to_string();
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "initial_interval 1ms (annotation)",
        "maximum_interval 5s (preset)",
        "jitter full (config `*`)",
        "backoff_coefficient 3 (config `named::reach`)",
        "maximum_attempts 4 (config `named::reach::Users::get`)",
    ] {
        assert!(rows.iter().any(|it| it == row), "{row} is not in\n{table}");
    }
    // `free` is the start of this name, but no whole segment of it.
    let policy = function("named::reach::free_blocking").policy().unwrap();
    assert_eq!(policy.selector_of(PolicyField::MaximumAttempts), Some("named::reach"));
    assert_eq!(policy.without_config().unwrap().maximum_attempts(), Some(9));

    let own = get.policy_with(&RetryOptions::builder().maximum_attempts(5).build()).unwrap();
    assert_eq!(
        (own.maximum_attempts(), own.set_by("jitter")),
        (Some(5), Some(PolicyLayer::Config))
    );
}

#[tokio::test(start_paused = true)]
async fn a_stubs_options_lie_above_the_config() {
    let _turn =
        start_with("named::reach::Store: { maximum_attempts: 2, initial_interval: 7ms }").await;
    let thrice = RetryOptions::builder().maximum_attempts(3).build();
    let (stub, flaky) = (
        StoreStub::builder(()).method_options(StoreStub::LOAD, &thrice).build().unwrap(),
        Flaky::always(),
    );
    stub.load(&flaky).await.unwrap_err();
    assert_eq!(flaky.waits(), [7, 14]);
    assert_eq!(StoreStub::LOAD.policy(&thrice).unwrap().initial_interval(), ms(7));
}

#[tokio::test(start_paused = true)]
async fn do_not_retry_only_adds() {
    let _turn = start_with("").await;
    let list = |names: &[&str]| RetryOptions::builder().do_not_retry(names);
    let config =
        RetryConfig::new().set("named", list(&["Busy"])).set("named::reach::free", list(&[]));
    config.install().unwrap();
    for (error, expected) in
        [(ApiError::Busy, 1), (ApiError::NotFound, 1), (ApiError::Status(500), 9)]
    {
        let flaky = Flaky::always().with(error);
        free(&flaky).await.unwrap_err();
        assert_eq!(flaky.attempts(), expected);
    }
}
