//! The key `budget`.

use std::sync::{Arc, LazyLock};

use method_retry::{PolicyLayer, RetryBudget, RetryOptions, method_retry};

use crate::support::{ApiError, Flaky};

static SHARED: LazyLock<RetryBudget> = LazyLock::new(RetryBudget::default);

#[derive(Clone)]
struct Client {
    budgets: [RetryBudget; 2],
}

impl Client {
    #[method_retry(initial_interval_ms = 0, maximum_attempts = 9, budget = self.budgets[0])]
    async fn shared(&self, flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.hit()
    }

    #[method_retry(initial_interval_ms = 0, maximum_attempts = 9, budget = &self.budgets[1])]
    fn unique(&mut self, flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.hit()
    }
}

/// The budget of a call to a function with this key and these parameters.
macro_rules! budget_of {
    ($key:expr, ($($parameters:tt)*), ($($arguments:tt)*)) => {{
        #[method_retry(initial_interval_secs = 1, budget = $key)]
        async fn run($($parameters)*) -> Result<(), ApiError> {
            Ok(())
        }
        let policy = run($($arguments)*).policy().unwrap();
        assert_eq!(policy.set_by("budget"), Some(PolicyLayer::Annotation));
        policy.budget().cloned()
    }};
}

#[test]
fn it_takes_each_holder_and_may_read_the_arguments() {
    let (budget, other) = (SHARED.clone(), RetryBudget::default());
    let mut client = Client { budgets: [other, budget.clone()] };
    let found = [
        budget_of!(SHARED, (), ()),
        budget_of!(&SHARED, (), ()),
        budget_of!(&*SHARED, (), ()),
        budget_of!(SHARED.clone(), (), ()),
        budget_of!(it, (it: RetryBudget), (budget.clone())),
        budget_of!(it, (it: &RetryBudget), (&budget)),
        budget_of!(&it, (it: &RetryBudget), (&budget)),
        budget_of!(it, (it: Option<Arc<RetryBudget>>), (Some(Arc::new(budget.clone())))),
        budget_of!(it.budgets[at], (it: &Client, at: usize), (&client, 1)),
        budget_of!(it.budgets.last(), (it: &Client), (&client)),
        budget_of!(it.budgets[1], (it: Client), (client.clone())),
        budget_of!(&it.budgets[1], (it: &mut Client), (&mut client)),
    ];
    assert_eq!(found.to_vec(), vec![Some(budget); 12]);
    assert_eq!(budget_of!(it, (it: Option<&RetryBudget>), (None)), None);
}

#[tokio::test(start_paused = true)]
async fn a_method_can_use_a_field() {
    let mut client = Client { budgets: [1, 2].map(|tokens| RetryBudget::with_refill(tokens, 0)) };
    let flaky = Flaky::always();
    client.shared(&flaky).await.unwrap_err();
    assert_eq!(flaky.attempts(), 2);
    client.unique(&flaky).unwrap_err();
    assert_eq!(flaky.attempts(), 5);
}

#[test]
fn a_plain_key_gives_each_function_a_budget_of_its_own() {
    #[method_retry(initial_interval_secs = 1, budget)]
    async fn first() -> Result<(), ApiError> {
        Ok(())
    }

    #[method_retry]
    trait Store {
        #[method_retry(budget, initial_interval_secs = 1)]
        async fn second(&self) -> Result<(), ApiError> {
            Ok(())
        }
    }

    impl Store for () {}

    let of_first = || first().policy().unwrap().budget().cloned().unwrap();
    let of_second = || StoreStub::new(()).second().policy().unwrap().budget().cloned().unwrap();
    assert_eq!((of_first(), of_second()), (of_first(), of_second()));
    assert_ne!(of_first(), of_second());

    let above = |options: RetryOptions| first().with_options(&options).policy().unwrap();
    assert_eq!(above(RetryOptions::builder().no_budget().build()).budget(), None);
    assert_eq!(
        above(RetryOptions::builder().budget(SHARED.clone()).build()).budget(),
        Some(&*SHARED)
    );
}

#[tokio::test(start_paused = true)]
async fn without_a_budget_a_retry_does_not_run_map_aborted() {
    use std::rc::Rc;

    // The error is not `Send`, so the call cannot keep it through a wait.
    #[method_retry(
        initial_interval_ms = 1,
        maximum_attempts = 3,
        attempt = attempt,
        map_aborted = |_| panic!("nothing was aborted"),
    )]
    async fn fail() -> Result<(), Rc<u32>> {
        Err(Rc::new(attempt.number()))
    }

    assert_eq!(fail().await, Err(Rc::new(3)));
}
