//! The ways to look into an error, one for each set of traits that its type is known to have.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::ops::Deref;

use super::view::{Text, View};
use super::{Erased, ErasedError, Failure};
use crate::policy::{Abilities, Timeouts};

/// Shows an `E` as an `Error`. The empty array proves that `E` outlives `'e`, so the result is
/// `'static` exactly when `E` is, and an error type that borrows needs no other treatment.
pub type AsError<E> = for<'a, 'e> fn(&'a E, [&'e E; 0]) -> Option<&'a (dyn Error + 'e)>;

/// A way to look into an `E`.
pub trait Inspect<E> {
    /// Whether a list of names can match.
    const NAMED: bool = false;
    const AS_ERROR: AsError<E> = |_, _| None;

    fn failure(_error: &E) -> Option<&dyn Failure> {
        None
    }

    fn erased(error: &E) -> Option<Erased<'_>> {
        Self::failure(error)?.__erased()
    }

    /// The text of a value that is not an `Error`.
    fn text(_error: &E) -> Option<Text<'_>> {
        None
    }

    #[must_use]
    fn variant_name(_variant: &str) -> Option<&'static str> {
        None
    }

    #[inline(always)]
    #[must_use]
    fn abilities(timeouts: Timeouts) -> Abilities {
        Abilities { named: Self::NAMED, variant_name: Self::variant_name, timeouts }
    }

    #[inline(always)]
    fn view(error: &E) -> View<'_> {
        let (failure, erased) = (Self::failure(error), Self::erased(error));
        View::new(failure, erased, Self::AS_ERROR(error, []), Self::text(error))
    }
}

/// For a handle to an erased error that is no `Failure` itself, such as eyre's `Report`.
pub struct ByDeref;

impl<E: Deref<Target: ErasedError>> Inspect<E> for ByDeref {
    const NAMED: bool = true;
    const AS_ERROR: AsError<E> = |error, _| Some(E::Target::erased(error).error);

    fn erased(error: &E) -> Option<Erased<'_>> {
        Some(E::Target::erased(error))
    }
}

/// Writes what `ByFailure` and `ByFailureAndError` share.
macro_rules! by_failure {
    () => {
        const NAMED: bool = true;

        fn failure(error: &E) -> Option<&dyn Failure> {
            Some(error)
        }

        fn variant_name(variant: &str) -> Option<&'static str> {
            E::__variant_name(variant)
        }
    };
}

pub struct ByFailureAndError;

impl<E: Failure + Error> Inspect<E> for ByFailureAndError {
    const AS_ERROR: AsError<E> = <ByError as Inspect<E>>::AS_ERROR;
    by_failure!();
}

pub struct ByFailure;

impl<E: Failure> Inspect<E> for ByFailure {
    const AS_ERROR: AsError<E> = |error, _| error.as_error();
    by_failure!();

    fn text(error: &E) -> Option<Text<'_>> {
        Some(Text::Name(error))
    }
}

pub struct ByError;

impl<E: Error> Inspect<E> for ByError {
    const AS_ERROR: AsError<E> = {
        #[expect(clippy::unnecessary_wraps, reason = "`AsError` fixes the signature")]
        fn as_error<'a, 'e, E: Error>(error: &'a E, _: [&'e E; 0]) -> Option<&'a (dyn Error + 'e)> {
            Some(error)
        }
        as_error::<E>
    };
}

pub struct ByDisplay;

impl<E: Display> Inspect<E> for ByDisplay {
    fn text(error: &E) -> Option<Text<'_>> {
        Some(Text::Display(error))
    }
}

pub struct ByDebug;

impl<E: Debug> Inspect<E> for ByDebug {
    fn text(error: &E) -> Option<Text<'_>> {
        Some(Text::Debug(error))
    }
}

pub struct Opaque;

impl<E> Inspect<E> for Opaque {}
