//! The annotated functions of the program.

use std::fmt;
use std::sync::LazyLock;

use crate::failure::{TypePath, without_generics};
use crate::options::{Annotation, ConfigLink, RetryOptions};
use crate::policy::{InvalidOptions, RetryPolicy, Sources, VariantName};

/// An annotated function or trait method, as [`functions`] lists it.
pub struct AnnotatedFunction {
    pub(super) annotation: &'static Annotation,
    pub(super) link: &'static ConfigLink,
    pub(super) error_type: fn() -> ErrorType,
}

/// What is known of a function's error type without a call.
pub struct ErrorType {
    /// It has `From<Aborted>`, or the attribute has `map_aborted`.
    pub converts: bool,
    /// `None` if it may have any name, as it does if it has causes.
    pub names: Option<FailureNames>,
    /// The failure types of its variants.
    pub variant_name: VariantName,
}

/// All the names of an error type that has no causes.
pub struct FailureNames {
    /// Its `type_name`.
    pub of_type: &'static str,
    /// The failure type of each case, with its variant if it is one.
    pub cases: &'static [(&'static str, Option<&'static str>)],
}

impl FailureNames {
    /// Whether `name`, in a list, can match a failure of the function. Any attempt may be cut.
    pub(super) fn can_match(&self, name: &str) -> bool {
        let has_path =
            |variant| TypePath { of_type: without_generics(self.of_type), variant }.matches(name);
        name == "TimedOut"
            || has_path(None)
            || self.cases.iter().any(|&(own, variant)| own == name || has_path(variant))
    }
}

inventory::collect!(AnnotatedFunction);

/// Every annotated function in the program, its libraries included, in the order of their names.
///
/// ```
/// #[method_retry::method_retry(name = "shop::save", initial_interval_secs = 1)]
/// async fn save() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// for function in method_retry::functions() {
///     println!("{}\n{}", function.name(), function.policy()?);
/// }
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
pub fn functions() -> impl ExactSizeIterator<Item = &'static AnnotatedFunction> {
    static ALL: LazyLock<Vec<&AnnotatedFunction>> = LazyLock::new(|| {
        let mut all: Vec<_> = inventory::iter::<AnnotatedFunction>.into_iter().collect();
        all.sort_by_cached_key(|function| function.name());
        all
    });
    ALL.iter().copied()
}

impl AnnotatedFunction {
    #[doc(hidden)]
    #[must_use]
    pub const fn __new(
        annotation: &'static Annotation,
        link: &'static ConfigLink,
        error_type: fn() -> ErrorType,
    ) -> Self {
        Self { annotation, link, error_type }
    }

    /// Its path with its type, such as `shop::db::Users::get`, or the attribute's `name`.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.annotation.function()
    }

    /// Its annotation merged with the installed config. Only a call can evaluate the attribute's
    /// `options` and `budget`, so their values are not in it.
    ///
    /// # Errors
    ///
    /// If the annotation leaves a required field to `options = …`.
    pub fn policy(&self) -> Result<RetryPolicy, InvalidOptions> {
        self.merge(None)
    }

    /// The policy of a call [with these options](crate::Retry::with_options).
    ///
    /// # Errors
    ///
    /// Names the first field of the merge that breaks a rule.
    pub fn policy_with(&self, options: &RetryOptions) -> Result<RetryPolicy, InvalidOptions> {
        self.merge(Some(options))
    }

    fn merge(&self, overrides: Option<&RetryOptions>) -> Result<RetryPolicy, InvalidOptions> {
        let sources = Sources { overrides, ..Sources::new(self.annotation) };
        sources.policy((self.error_type)().variant_name).map_err(|it| it.in_method(self.name()))
    }
}

impl fmt::Debug for AnnotatedFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AnnotatedFunction").field(&self.name()).finish()
    }
}
