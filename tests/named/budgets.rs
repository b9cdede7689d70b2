//! The budgets that a config asks for.

use method_retry::{RetryBudget, RetryConfig, method_retry};

use crate::support::Flaky;
use crate::{Reply, function, install, start_with};

#[method_retry(name = "paid::a", initial_interval_ms = 1, maximum_attempts = 2)]
async fn a(flaky: &Flaky) -> Reply {
    flaky.call().await
}

#[method_retry(name = "paid::b", initial_interval_ms = 1, maximum_attempts = 2, budget = own)]
async fn b(flaky: &Flaky, own: &RetryBudget) -> Reply {
    flaky.call().await
}

fn budget_of(name: &str) -> RetryBudget {
    function(name).policy().unwrap().budget().unwrap().clone()
}

#[tokio::test(start_paused = true)]
async fn one_budget_serves_a_selector_and_survives_a_reload() {
    let (_turn, own) = (start_with("paid: { budget: on }").await, RetryBudget::new(5));
    a(&Flaky::always()).await.unwrap_err();
    b(&Flaky::always(), &own).await.unwrap_err();
    let budget = budget_of("paid::a");
    assert_eq!((budget.available(), own.available()), (98, 5));

    install("paid: { budget: breaker, jitter: equal }");
    assert_eq!(budget_of("paid::b"), budget);
    for _ in 0..5 {
        a(&Flaky::new(0)).await.unwrap();
    }
    assert_eq!(budget.available(), 99);
}

#[tokio::test(start_paused = true)]
async fn off_lifts_the_attributes_budget() {
    let (_turn, empty) = (start_with("paid::b: { budget: off }").await, RetryBudget::new(0));
    assert_eq!(b(&Flaky::new(1), &empty).await, Ok(2));
}

#[tokio::test(start_paused = true)]
async fn a_breaker_holds_first_attempts_until_an_accepted_config_removes_it() {
    let _turn = start_with("paid::a: { budget: breaker, maximum_attempts: 1 }").await;
    let flaky = Flaky::always();
    for _ in 0..40 {
        a(&flaky).await.unwrap_err();
    }
    assert_eq!(flaky.attempts(), 30);
    RetryConfig::from_yaml("paid::a: { budget: on }\ntypo:").unwrap().install().unwrap_err();
    assert!(budget_of("paid::a").is_shut());
    install("paid::a: { budget: on }");
    assert_eq!(a(&Flaky::new(0)).await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn each_of_many_budgets_hears_of_its_own_calls() {
    #[method_retry(name = "many", initial_interval_ms = 1, maximum_attempts = 2)]
    async fn many(flaky: &Flaky) -> Reply {
        flaky.call().await
    }

    let _turn = start_with("").await;
    for _ in 0..7 {
        let budget = RetryBudget::with_refill(10, 1);
        let options = method_retry::RetryOptions::builder().budget(budget.clone());
        RetryConfig::new().set("many", options).install().unwrap();
        many(&Flaky::always()).await.unwrap_err();
        assert_eq!(budget.available(), 9);
        many(&Flaky::new(0)).await.unwrap();
        assert_eq!(budget.available(), 10);
    }
}

#[tokio::test(start_paused = true)]
async fn a_success_under_a_config_is_credited_to_the_budget_of_the_highest_layer() {
    use method_retry::{RetryBudget, RetryOptions};

    #[method_retry(name = "credited", initial_interval_ms = 0, maximum_attempts = 2, budget = own, options = options)]
    async fn call(flaky: &Flaky, own: &RetryBudget, options: &RetryOptions) -> Reply {
        flaky.call().await
    }

    let _turn = start_with("credited: { expiration: 9s }").await;
    let budgets = [(); 3].map(|()| RetryBudget::with_refill(1, 1));
    let [none, own, lower, higher] = [None, Some(0), Some(1), Some(2)].map(|layer| match layer {
        Some(layer) => RetryOptions::builder().budget(budgets[layer].clone()).build(),
        None => RetryOptions::default(),
    });
    for spent in [&own, &lower, &higher] {
        call(&Flaky::always(), &budgets[0], spent).await.unwrap_err();
    }
    let layers =
        [(&lower, &higher, [0, 0, 1]), (&lower, &none, [0, 1, 1]), (&none, &none, [1, 1, 1])];
    for (options, overrides, available) in layers {
        call(&Flaky::new(0), &budgets[0], options).with_options(overrides).await.unwrap();
        assert_eq!(budgets.each_ref().map(RetryBudget::available), available);
    }
}
