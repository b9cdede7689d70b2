//! The timing fields of one layer, written out from the table.

use std::time::Duration;

use super::jitter::Jitter;
use super::table::with_fields;
#[cfg(feature = "serde")]
use super::value::Kind;
use super::value::{Value, rule};
use crate::time::sooner;

macro_rules! fields {
    ($(
        $(#[$doc:meta])*
        $name:ident, $variant:ident: $kind:ident($type:ty) $(= $default:expr)? $(, $off:ident($_:ty))?;
    )*) => {
        /// The timing fields of a layer. `None` is unset, and a limit of `Some(None)` is switched off.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Fields {
            $($(#[$doc])* pub $name: Option<$type>,)*
        }

        /// Each part of a policy.
        ///
        /// It is exhaustive on purpose. An adapter matches on it to pass each part on or refuse
        /// it, and so stops compiling when there is a new one.
        ///
        /// ```
        /// use std::time::Duration;
        /// use method_retry::{PolicyField, PolicyLayer, RetryOptions};
        ///
        /// let options = RetryOptions::builder().initial_interval(Duration::from_secs(1));
        /// let policy = options.validate_build_with_defaults()?;
        /// let set = PolicyField::ALL.iter().filter(|&&it| policy.layer_of(it) != PolicyLayer::Default);
        /// assert_eq!(set.map(|it| it.name()).collect::<Vec<_>>(), ["initial_interval"]);
        /// # Ok::<(), method_retry::InvalidOptions>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum PolicyField {
            $($(#[$doc])* $variant,)*
            /// The errors that are not retried.
            DoNotRetry,
            /// The only errors that are retried.
            RetryOnly,
            /// The attribute's filter for errors.
            RetryIf,
            /// The attribute's classifier.
            Classify,
            /// The attribute's filter for `Ok` values.
            RetryWhile,
            /// A hook, in the attribute or in options.
            OnRetry,
            /// The budget that retries are charged to.
            Budget,
            /// The attribute's hedge.
            Hedge,
            /// The seed that makes jitter repeatable.
            JitterSeed,
        }

        impl PolicyField {
            pub(crate) const TIMING: &[Self] = &[$(Self::$variant),*];

            /// Every one of them.
            pub const ALL: &[Self] = &[
                $(Self::$variant,)*
                Self::DoNotRetry,
                Self::RetryOnly,
                Self::RetryIf,
                Self::Classify,
                Self::RetryWhile,
                Self::OnRetry,
                Self::Budget,
                Self::Hedge,
                Self::JitterSeed,
            ];

            /// Its key in the attribute, or its method on the builder.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                    Self::DoNotRetry => "do_not_retry",
                    Self::RetryOnly => "retry_only",
                    Self::RetryIf => "retry_if",
                    Self::Classify => "classify",
                    Self::RetryWhile => "retry_while",
                    Self::OnRetry => "on_retry",
                    Self::Budget => "budget",
                    Self::Hedge => "hedge",
                    Self::JitterSeed => "jitter_seed",
                }
            }

            /// What to say of a value that its kind does not allow.
            pub(super) const fn rule(self) -> &'static str {
                match self {
                    $(Self::$variant => rule!($kind $name),)*
                    _ => "",
                }
            }

            #[cfg(feature = "serde")]
            pub(crate) fn kind(self) -> Option<Kind> {
                match self {
                    $(Self::$variant => Some(Kind::$kind),)*
                    _ => None,
                }
            }
        }

        impl Fields {
            /// No field set.
            pub const UNSET: Self = Self { $($name: None,)* };

            $(
                /// The value in effect.
                #[inline]
                pub(crate) fn $name(&self) -> $type {
                    $(
                        let default: fn(&Self) -> $type = $default;
                        self.$name.unwrap_or_else(|| default(self))
                    )?
                    $(
                        _ = stringify!($off);
                        self.$name.flatten()
                    )?
                }
            )*

            /// Takes each field that `above` sets.
            #[inline]
            pub(crate) const fn overlay(&mut self, above: &Self) {
                $(if above.$name.is_some() {
                    self.$name = above.$name;
                })*
            }

            /// Every field set, to its default where it was unset.
            pub(crate) fn with_defaults(&self) -> Self {
                Self { $($name: Some(self.$name()),)* }
            }

            /// The first field whose kind does not allow its value. It is no loop, because the
            /// compiler interprets it for each annotated function.
            pub(super) const fn first_disallowed(&self) -> Option<PolicyField> {
                $(if matches!(self.$name, Some(value) if !Value::$kind(value).is_allowed()) {
                    return Some(PolicyField::$variant);
                })*
                None
            }

            /// The value of a timing field, if it is set.
            pub(crate) const fn get(&self, field: PolicyField) -> Option<Value> {
                match (field, self) {
                    $((PolicyField::$variant, Self { $name: Some(value), .. }) => Some(Value::$kind(*value)),)*
                    _ => None,
                }
            }

            /// Sets a field to a value of its kind, or else unsets it.
            #[cfg(feature = "serde")]
            pub(crate) fn set(&mut self, field: PolicyField, value: Option<Value>) {
                match (field, value) {
                    $((PolicyField::$variant, Some(Value::$kind(value))) => self.$name = Some(value),)*
                    $((PolicyField::$variant, _) => self.$name = None,)*
                    _ => {}
                }
            }
        }
    };
}

with_fields!(fields);

impl Fields {
    /// The value of a timing field that is in effect, as people read it.
    pub(crate) fn describe(&self, field: PolicyField) -> String {
        let has_default = field != PolicyField::InitialInterval;
        let value = if has_default { self.with_defaults().get(field) } else { self.get(field) };
        value.map_or_else(|| "unset".to_owned(), |value| value.to_string())
    }

    /// Whether a timeout can end an attempt.
    #[inline]
    pub(crate) const fn has_timeout(&self) -> bool {
        self.attempt_timeout.flatten().is_some() || self.total_timeout.flatten().is_some()
    }

    /// Whether some limit counts from the start of the call.
    #[inline]
    pub(crate) const fn needs_clock(&self) -> bool {
        self.has_timeout()
            || self.expiration.flatten().is_some()
            || self.reset_after.flatten().is_some()
    }

    #[inline]
    pub(crate) fn first_limits(&self) -> FirstLimits {
        let timeout = sooner(self.attempt_timeout(), self.total_timeout());
        FirstLimits { needs_clock: self.needs_clock(), timeout }
    }
}

/// All that a first attempt needs to know of the time limits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FirstLimits {
    /// Some limit counts from the start of the call.
    pub(crate) needs_clock: bool,
    pub(crate) timeout: Option<Duration>,
}
