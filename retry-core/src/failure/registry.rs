//! Recognises a `Failure` whose type has been erased.
//!
//! A `dyn Error` can be downcast only to a concrete type, so each failure type registers a downcast
//! to itself, and the registry tries them all.

use std::any::Any;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::rc::Rc;
use std::sync::Arc;

use super::carrier::Carrier;
use super::definition::Failure;
use super::report::Report;

/// Something that may hold an error of a given type.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// One error of a `source()` chain.
    Error(&'a (dyn Error + 'static)),
    /// The context of one error in a report's chain.
    Context(Report<'a>, &'a (dyn Error + 'static)),
    /// A value that need not be an error.
    Any(&'a dyn Any),
}

/// Each method finds a `T` wherever its bounds let one be.
impl<'a> Holder<'a> {
    /// For any type.
    #[must_use]
    pub fn value<T: 'static>(self) -> Option<&'a T> {
        let Self::Any(any) = self else { return None };
        (any.downcast_ref())
            .or_else(|| Some(&**any.downcast_ref::<Box<T>>()?))
            .or_else(|| Some(&**any.downcast_ref::<Arc<T>>()?))
            .or_else(|| Some(&**any.downcast_ref::<Rc<T>>()?))
    }

    /// For an error.
    #[must_use]
    pub fn error<T: Error + 'static>(self) -> Option<&'a T> {
        let Self::Error(error) = self else { return self.value() };
        (error.downcast_ref())
            .or_else(|| Some(&**error.downcast_ref::<Box<T>>()?))
            .or_else(|| Some(&**error.downcast_ref::<Arc<T>>()?))
    }

    /// For a type that can be a report's context.
    #[must_use]
    pub fn context<T: Display + Debug + Send + Sync + 'static>(self) -> Option<&'a T> {
        let Self::Context(report, link) = self else { return self.value() };
        (report.context_in(link))
            .or_else(|| Some(&**report.context_in::<Box<T>>(link)?))
            .or_else(|| Some(&**report.context_in::<Arc<T>>(link)?))
    }

    /// For an error that can also be a report's context.
    #[must_use]
    pub fn error_or_context<T: Error + Send + Sync + 'static>(self) -> Option<&'a T> {
        if let Self::Context(..) = self { self.context() } else { self.error() }
    }
}

/// One type that implements [`Failure`].
pub struct Registration {
    /// Finds a value of the type.
    pub find: for<'a> fn(Holder<'a>) -> Option<&'a dyn Failure>,
    /// If the second argument is an `Option` of the type, converts the first, an `Aborted`, into it.
    pub convert: fn(&dyn Any, &mut dyn Any),
    /// The size of the type.
    pub size: usize,
    /// A stand-in for each variant, if the type is derived.
    pub variants: &'static [Carrier],
}

inventory::collect!(Registration);

impl Registration {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Self>.into_iter()
    }

    /// The failure in `holder`, if its type is registered.
    pub(crate) fn find(holder: Holder<'_>) -> Option<&dyn Failure> {
        Self::all().find_map(|it| (it.find)(holder))
    }

    /// The failure that `link`, one error of the report's chain, has as its context.
    pub(super) fn find_context<'a>(
        report: Report<'a>,
        link: &'a (dyn Error + 'static),
    ) -> Option<&'a dyn Failure> {
        Self::all().find_map(|it| {
            let found = (it.find)(Holder::Context(report, link))?;
            // The innermost context is stored beside the error that it wraps, which comes next.
            let next = link.source().and_then(|next| (it.find)(Holder::Error(next)));
            next.is_none_or(|next| !std::ptr::addr_eq(next, found)).then_some(found)
        })
    }
}

/// Registers types of this library, each with the method of [`Holder`] that finds it.
macro_rules! register {
    ($find:ident: $($failure:ty),+ $(,)?) => {$(
        inventory::submit! {
            $crate::failure::Registration {
                find: |holder| Some(holder.$find::<$failure>()?),
                convert: |_, _| (),
                size: size_of::<$failure>(),
                variants: &[],
            }
        }
    )+};
}
pub(crate) use register;

register!(error: Carrier);
