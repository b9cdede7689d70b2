//! Selectors, and what each one sets.

use std::collections::BTreeMap;
use std::iter;

use crate::options::RetryOptionsBuilder;

/// The selector that matches every function.
pub(super) const ALL: &str = "*";

/// The settings of each selector.
pub(super) type Selections = BTreeMap<String, Selection>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Selection {
    pub(super) values: RetryOptionsBuilder,
    /// Present if the selector is to have a budget of its own, in place of any in `values`.
    pub(super) budget: Option<BudgetKind>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BudgetKind {
    Plain,
    Breaker,
}

/// The selectors that match `name`, shortest first.
pub(super) fn selectors_of(name: &str) -> impl Iterator<Item = &str> {
    let leading = name.match_indices("::").map(|(end, _)| &name[..end]);
    iter::once(ALL).chain(leading).chain([name])
}
