//! Options for functions by name.

use std::sync::{Mutex, PoisonError};

use super::budgets::Budgets;
use super::check::resolve;
use super::fault::InvalidConfig;
use super::function::functions;
use super::selection::Selections;
use crate::options::RetryOptions;
use crate::policy;

/// The budgets of the installed config. Its lock lets one install run at a time.
static BUDGETS: Mutex<Budgets> = Mutex::new(Budgets::NONE);

/// Options for annotated functions, selected by name. They override the annotation, and a call's
/// own options override them.
///
/// A selector is `*`, or whole leading segments of a [name](crate::AnnotatedFunction::name).
/// Matches merge field by field, and the longer wins. It deserializes from a map of selectors.
///
/// ```
/// use method_retry::{RetryConfig, RetryOptions, method_retry};
///
/// #[method_retry(name = "shop::db::save", initial_interval_secs = 1)]
/// async fn save() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// let thrice = RetryOptions::builder().maximum_attempts(3).build();
/// RetryConfig::new().set("shop::db", &thrice).install()?;
/// assert_eq!(save().policy()?.maximum_attempts(), Some(3));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use = "a config does nothing until it is installed"]
pub struct RetryConfig(pub(super) Selections);

impl RetryConfig {
    /// A config that sets nothing. Installing it removes the one before.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `options` for the functions that `selector` matches, overriding the fields set for it
    /// earlier. Their `do_not_retry` adds to the lists of lower layers, and never replaces them.
    pub fn set(mut self, selector: impl AsRef<str>, options: impl Into<RetryOptions>) -> Self {
        let mut above = options.into().to_builder();
        above.do_not_retry.replaces = false;
        let selection = self.0.entry(selector.as_ref().trim().to_owned()).or_default();
        selection.values.overlay(&above);
        selection.budget.take_if(|_| above.budget.is_some());
        self
    }

    /// Tries the config on every annotated function in the program, and changes nothing.
    ///
    /// # Errors
    ///
    /// Lists every [fault](crate::ConfigFault).
    pub fn check(&self) -> Result<(), InvalidConfig> {
        resolve(&self.0, &Budgets::NONE.carry_over(&self.0)).map(drop)
    }

    /// Replaces the process's config, at once and whole. Running calls follow it from their next
    /// failure.
    ///
    /// # Errors
    ///
    /// As [`check`](Self::check). The old config then stays.
    pub fn install(&self) -> Result<(), InvalidConfig> {
        let mut installed = BUDGETS.lock().unwrap_or_else(PoisonError::into_inner);
        let budgets = installed.carry_over(&self.0);
        let configs = resolve(&self.0, &budgets)?;
        budgets.set_breakers(&self.0);
        policy::install(&functions().map(|it| it.link).collect::<Vec<_>>(), configs);
        *installed = budgets;
        drop(installed);
        #[cfg(feature = "tracing")]
        tracing::info!(target: "method_retry", selectors = self.0.len(), "installed a config");
        Ok(())
    }
}
