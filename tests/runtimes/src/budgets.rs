//! Budgets, which read the clock to refill.

use method_retry::{RetryBudget, StopReason};

use crate::support::Step::Fail;
use crate::support::{Script, every, ms};

cases! {
    async fn an_empty_budget_stops_a_call() {
        let options = every(ms(1)).budget(RetryBudget::with_refill(2, 0).fail_fast()).build();
        let error = Script::new([Fail; 9]).call().with_options(&options).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::BudgetExhausted, 3));
    }

    async fn time_refills_a_budget() {
        let options = every(ms(1)).maximum_interval(ms(1)).budget(RetryBudget::new(100)).build();
        assert_eq!(Script::new([Fail; 102]).call().with_options(&options).await.unwrap(), 103);
    }
}
