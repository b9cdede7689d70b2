//! The ways to look into an error, one for each set of traits that its type is known to have.

use std::any::type_name;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::ops::Deref;

use super::definition::{Failure, Text, View};
use super::registry::{Holder, Registration};

/// Shows an `E` as an `Error`. The empty array proves that `E` outlives `'e`, so the result is
/// `'static` exactly when `E` is, and an error type that borrows needs no other treatment.
type AsError<E> = for<'a, 'e> fn(&'a E, [&'e E; 0]) -> Option<&'a (dyn Error + 'e)>;

/// An [`Inspect`] as a value, so that the code which uses it is compiled once for each `E`.
pub struct Inspector<E> {
    pub(crate) view: fn(&E) -> View<'_>,
    pub(crate) as_error: AsError<E>,
}

impl<E> Clone for Inspector<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Inspector<E> {}

/// A way to look into an `E`.
pub trait Inspect<E> {
    /// Shows the error as an `Error`, if it is one.
    const AS_ERROR: AsError<E> = |_, _| None;
    /// This way, as a value.
    const INSPECTOR: Inspector<E> = Inspector { view: Self::view, as_error: Self::AS_ERROR };

    /// Shows all that is known of the error.
    fn view(error: &E) -> View<'_>;

    /// The failure type that stands for a variant of `E`.
    #[must_use]
    fn variant_name(_variant: &str) -> Option<&'static str> {
        None
    }
}

/// The view of an error that is no `Failure`, and so is named after its type.
fn named<'a, E: ?Sized>() -> View<'a> {
    View { type_name: Some(type_name::<E>()), ..View::default() }
}

/// For a `Failure` that is also an `Error`, though its `as_error` may not say so.
pub struct ByFailureAndError;

impl<E: Failure + Error> Inspect<E> for ByFailureAndError {
    const AS_ERROR: AsError<E> = <ByError as Inspect<E>>::AS_ERROR;

    fn view(error: &E) -> View<'_> {
        View { error: Some(error), ..View::of_failure(error) }
    }

    fn variant_name(variant: &str) -> Option<&'static str> {
        E::__variant_name(variant)
    }
}

/// For a `Failure`.
pub struct ByFailure;

impl<E: Failure> Inspect<E> for ByFailure {
    const AS_ERROR: AsError<E> = |error, _| error.as_error();

    fn view(error: &E) -> View<'_> {
        View::of_failure(error)
    }

    fn variant_name(variant: &str) -> Option<&'static str> {
        E::__variant_name(variant)
    }
}

/// For a handle to a `Failure`, such as a reference, or a report of a library that we do not know.
pub struct ByDerefToFailure;

impl<E: Deref<Target: Failure>> Inspect<E> for ByDerefToFailure {
    const AS_ERROR: AsError<E> = |error, _| E::Target::as_error(error);

    fn view(error: &E) -> View<'_> {
        View { pointer: Some(error), ..View::default() }.with_error(E::Target::as_error(error))
    }
}

/// For an `Error`.
pub struct ByError;

impl<E: Error> Inspect<E> for ByError {
    const AS_ERROR: AsError<E> = {
        #[expect(clippy::unnecessary_wraps, reason = "`AsError` fixes the signature")]
        fn as_error<'a, 'e, E: Error>(error: &'a E, _: [&'e E; 0]) -> Option<&'a (dyn Error + 'e)> {
            Some(error)
        }
        as_error::<E>
    };

    fn view(error: &E) -> View<'_> {
        View { error: Some(error), ..named::<E>() }
    }
}

/// For a pointer to an `Error` that is no `Error` itself, such as an `Rc`.
pub struct ByDerefToError;

impl<E: Deref<Target: Error + Sized>> Inspect<E> for ByDerefToError {
    fn view(error: &E) -> View<'_> {
        ByError::view(&**error)
    }
}

/// For a value that has only text.
pub struct ByDisplay;

impl<E: Display> Inspect<E> for ByDisplay {
    fn view(error: &E) -> View<'_> {
        View { text: Some(Text::Display(error)), ..named::<E>() }
    }
}

/// For a value that has only `Debug`.
pub struct ByDebug;

impl<E: Debug> Inspect<E> for ByDebug {
    fn view(error: &E) -> View<'_> {
        View { text: Some(Text::Debug(error)), ..named::<E>() }
    }
}

/// For generic code that cannot tell whether `E` is a `Failure`, and so asks the registry.
pub(crate) struct ByRegistry;

impl<E: Debug + 'static> Inspect<E> for ByRegistry {
    const AS_ERROR: AsError<E> = |error, _| Registration::find(Holder::Any(error))?.as_error();

    fn view(error: &E) -> View<'_> {
        let debug = ByDebug::view(error);
        let failure = Registration::find(Holder::Any(error));
        #[cfg(not(feature = "anyhow"))]
        let failure = failure.or_else(super::unseen_anyhow::refusal::<E>);
        failure.map_or(debug, |failure| View { text: debug.text, ..View::of_failure(failure) })
    }
}

/// For a value with none of those traits.
pub struct Opaque;

impl<E> Inspect<E> for Opaque {
    fn view(_: &E) -> View<'_> {
        named::<E>()
    }
}
