//! Tries a config on every function of the program.

use std::collections::{BTreeSet, HashMap};

use super::budgets::Budgets;
use super::fault::{ConfigFault, InvalidConfig};
use super::function::{AnnotatedFunction, functions};
use super::selection::{ALL, Selection, Selections, selectors_of};
use crate::options::{PolicyLayer, RetryOptions};
use crate::policy::FunctionConfig;

/// A suggestion compares against every name in the program, so only the first faults get one.
const MOST_SUGGESTIONS: usize = 20;
/// It looks at this many letters.
const COMPARED_LETTERS: usize = 200;

/// Each function's part of the config, in the order of [`functions`].
pub(super) fn resolve(
    selections: &Selections,
    budgets: &Budgets,
) -> Result<Vec<Option<FunctionConfig>>, InvalidConfig> {
    let layers: HashMap<_, _> = selections
        .iter()
        .map(|(selector, it)| (&**selector, layer(selector, it, budgets)))
        .collect();
    let mut matched = HashMap::<_, Vec<_>>::new();
    // Functions with the same longest selector have the same shorter ones, and share their merge.
    let mut stacks = HashMap::new();
    let (mut configs, mut invalid) = (Vec::new(), Vec::new());
    for function in functions() {
        let selectors: Vec<_> =
            selectors_of(function.name()).filter(|it| layers.contains_key(it)).collect();
        for &selector in &selectors {
            matched.entry(selector).or_default().push(function);
        }
        let stack = || {
            let parts = selectors.iter().map(|it| (PolicyLayer::Config, layers[it].clone()));
            RetryOptions::stack(parts.collect())
        };
        let config = selectors.last().map(|&longest| {
            let options = stacks.entry(longest).or_insert_with(stack).clone();
            FunctionConfig::new(function.annotation, (function.error_type)().converts, options)
        });
        match config.transpose() {
            Ok(config) => configs.push(config),
            Err(fault) => invalid.push(ConfigFault::InvalidMerge(fault)),
        }
    }

    let mut faults = Vec::new();
    for (selector, selection) in selections {
        match matched.get(&**selector) {
            Some(functions) => check_names(selector, selection, functions, &mut faults),
            None if selector == ALL => {}
            None => {
                let known = functions().flat_map(|it| selectors_of(it.name()).skip(1));
                let nearest = nearest(selector, known, &faults);
                faults.push(ConfigFault::NoMatch { selector: selector.clone(), nearest });
            }
        }
    }
    faults.extend(invalid);
    if faults.is_empty() { Ok(configs) } else { Err(InvalidConfig(faults)) }
}

fn layer(selector: &str, selection: &Selection, budgets: &Budgets) -> RetryOptions {
    let mut values = selection.values.clone();
    if let Some(budget) = budgets.get(selector) {
        values = values.budget(budget.clone());
    }
    RetryOptions::selected(selector, values)
}

/// Adds a fault for each listed name that none of the `functions` can fail with.
fn check_names(
    selector: &str,
    selection: &Selection,
    functions: &[&AnnotatedFunction],
    faults: &mut Vec<ConfigFault>,
) {
    let types: Option<Vec<_>> = functions.iter().map(|it| (it.error_type)().names).collect();
    let Some(mut types) = types else { return };
    types.sort_unstable_by_key(|it| it.of_type);
    types.dedup_by(|a, b| (a.of_type, a.cases) == (b.of_type, b.cases));
    let only = selection.values.retry_only.iter().flatten().flat_map(|names| &names.list);
    for name in selection.values.do_not_retry.list.iter().chain(only) {
        if !types.iter().any(|it| it.can_match(name)) {
            let known = types.iter().flat_map(|it| it.cases).map(|case| case.0);
            let nearest = nearest(name, known, faults);
            let (selector, name) = (selector.to_owned(), name.clone());
            faults.push(ConfigFault::UnknownFailure { selector, name, nearest });
        }
    }
}

/// The one of `known` that `written` most likely stands for.
fn nearest<'a>(
    written: &str,
    known: impl Iterator<Item = &'a str>,
    earlier: &[ConfigFault],
) -> Option<String> {
    if earlier.len() >= MOST_SUGGESTIONS {
        return None;
    }
    let written: String =
        written.trim_end_matches([':', '*']).chars().take(COMPARED_LETTERS).collect();
    let written = written.replace('.', "::").to_lowercase();
    let ending = format!("::{written}");
    let distance = |name: &&str| {
        let name = name.to_lowercase();
        // A selector that lacks only its leading segments is one slip away.
        if name.ends_with(&ending) { 1 } else { strsim::osa_distance(&written, &name) }
    };
    known.collect::<BTreeSet<_>>().into_iter().min_by_key(distance).map(str::to_owned)
}
