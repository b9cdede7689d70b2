//! The code in an attribute's keys.
//!
//! Most keys are a closure in a wrapper that overrides one method of [`Key`]. A pair of keys is a
//! key too, and `()` is none, so a function carries only the keys that it has.

use crate::error::Aborted;
use crate::failure::{Chain, FailureClass};
use crate::options::RetryEvent;
use crate::session::{Attempt, Progress};

/// Writes the trait, its impl for a pair, and a wrapper for each method.
macro_rules! keys {
    ($($wrapper:ident: fn $method:ident($($name:ident: $type:ty),*) -> $answer:ty;)*) => {
        /// Each method gives `None` if the key has no part in it. `Lent` is the arguments that an
        /// attempt borrows mutably, which the closures can read only between attempts.
        #[expect(unused_variables, reason = "the defaults ignore their arguments")]
        pub trait Key<E, Lent> {
            /// Whether `map_aborted` has an answer.
            const CONVERTS: bool = false;

            $(#[inline]
            fn $method(&self, lent: &Lent $(, $name: $type)*) -> Option<$answer> {
                None
            })*

            #[inline]
            fn progress(&self) -> Option<&Progress> {
                None
            }

            /// Lets a new attempt report its progress.
            #[inline]
            fn attach_marker(&self, mut attempt: Attempt) -> Attempt {
                attempt.marker = self.progress().map(Progress::marker);
                attempt
            }
        }

        impl<E, Lent, A: Key<E, Lent>, B: Key<E, Lent>> Key<E, Lent> for (A, B) {
            const CONVERTS: bool = A::CONVERTS || B::CONVERTS;

            $(#[inline]
            fn $method(&self, lent: &Lent $(, $name: $type)*) -> Option<$answer> {
                self.0.$method(lent $(, $name)*).or_else(|| self.1.$method(lent $(, $name)*))
            })*

            #[inline]
            fn progress(&self) -> Option<&Progress> {
                self.0.progress().or_else(|| self.1.progress())
            }
        }

        $(
            pub struct $wrapper<F>(F);

            impl<E, Lent, F: Fn(&Lent $(, $type)*) -> $answer> Key<E, Lent> for $wrapper<F> {
                const CONVERTS: bool = matches!(stringify!($method).as_bytes(), b"map_aborted");

                #[inline]
                fn $method(&self, lent: &Lent $(, $name: $type)*) -> Option<$answer> {
                    Some((self.0)(lent $(, $name)*))
                }
            }

            impl<T, E, Lent> KeyTypes<T, E, Lent> {
                #[inline]
                pub fn $method<F: Fn(&Lent $(, $type)*) -> $answer>(self, code: F) -> $wrapper<F> {
                    $wrapper(code)
                }
            }
        )*
    };
}

/// Gives each key's closure the types of its parameters.
pub struct KeyTypes<T, E, Lent>(pub(super) std::marker::PhantomData<fn(T, E, Lent)>);

/// The answer of a key that has none.
type Done = ();

keys! {
    Patterns: fn matches(index: usize, error: &E, chain: &Chain<'_>) -> bool;
    RetryIf: fn retry_if(error: &E) -> bool;
    Classify: fn classify(error: &E, attempt: u32) -> Option<FailureClass>;
    OnRetry: fn on_retry(event: &RetryEvent<'_, E>) -> Done;
    MapAborted: fn map_aborted(aborted: &Aborted) -> E;
}

impl<E, Lent> Key<E, Lent> for () {}

/// The one key that reads an `Ok` value. It is not a [`Key`], so that `Key` need not know `T`.
pub struct RetryWhile<F>(pub(super) F);

impl<T, E, Lent> KeyTypes<T, E, Lent> {
    #[inline]
    pub fn retry_while<F: Fn(&Lent, &T) -> bool>(self, code: F) -> RetryWhile<F> {
        RetryWhile(code)
    }
}

/// Stands for `attempt = …`, where the body may report progress.
impl<E, Lent> Key<E, Lent> for Progress {
    fn progress(&self) -> Option<&Progress> {
        Some(self)
    }
}

/// Stands in for `map_aborted` where the error type has `From<Aborted>`.
pub struct FromAborted;

impl<E: Convertible, Lent> Key<E, Lent> for FromAborted {
    const CONVERTS: bool = true;

    fn map_aborted(&self, _: &Lent, aborted: &Aborted) -> Option<E> {
        Some(E::from_aborted(aborted.clone()))
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` must implement `From<Aborted>`, or the attribute needs `map_aborted`",
    label = "with this key, a call can end without an error from the body",
    note = "a cut attempt or invalid run-time options give `method_retry::Aborted`: add a variant that holds it, or `map_aborted = |aborted| ...`"
)]
pub trait Convertible {
    fn from_aborted(aborted: Aborted) -> Self;
}

#[diagnostic::do_not_recommend]
impl<E: From<Aborted>> Convertible for E {
    fn from_aborted(aborted: Aborted) -> Self {
        aborted.into()
    }
}

impl<T, E, Lent> KeyTypes<T, E, Lent> {
    /// For a key that cannot do without the conversion. It gives nothing that later code uses, so
    /// that a missing conversion is reported once.
    #[inline]
    pub fn require_from_aborted(self)
    where
        E: Convertible,
    {
    }
}
