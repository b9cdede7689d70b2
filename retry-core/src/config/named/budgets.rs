//! The budgets that a config asks for with `on` or `breaker`.

use std::collections::BTreeMap;

use super::selection::{BudgetKind, Selections};
use crate::budget::RetryBudget;

/// One budget for each selector that has one.
pub(super) struct Budgets(BTreeMap<String, RetryBudget>);

impl Budgets {
    pub(super) const NONE: Self = Self(BTreeMap::new());

    /// The budgets of the next config. A selector that has one here keeps it, with its tokens.
    pub(super) fn carry_over(&self, next: &Selections) -> Self {
        let selectors = next.iter().filter(|(_, it)| it.budget.is_some());
        let budgets = selectors.map(|(selector, _)| {
            let budget = self.get(selector).cloned().unwrap_or_default();
            budget.name(|| selector);
            (selector.clone(), budget)
        });
        Self(budgets.collect())
    }

    pub(super) fn get(&self, selector: &str) -> Option<&RetryBudget> {
        self.0.get(selector)
    }

    /// Running calls share these budgets, so this waits until the config is accepted.
    pub(super) fn set_breakers(&self, selections: &Selections) {
        for (selector, budget) in &self.0 {
            budget.set_breaker(selections[selector].budget == Some(BudgetKind::Breaker));
        }
    }
}
