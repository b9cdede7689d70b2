//! Adds a user's failure type to the registry.

use std::error::Error;
use std::fmt::{Debug, Display};

use super::probe::ladder;
use crate::failure::Holder;

macro_rules! finders {
    ($($rung:ident ($($bounds:tt)*) => $method:ident,)*) => {
        ladder!(fn finder: $($rung),*);

        $(impl<T: $($bounds)* 'static> $rung<T> {
            pub fn find<'a>(&self, holder: Holder<'a>) -> Option<&'a T> {
                holder.$method()
            }
        })*
    };
}

finders! {
    FindErrorOrContext (Error + Send + Sync +) => error_or_context,
    FindError (Error +) => error,
    FindContext (Display + Debug + Send + Sync +) => context,
    FindValue () => value,
}

/// Lets a hand-written [`Failure`](crate::Failure), or one instance of a generic one, keep its
/// meaning inside `anyhow::Error` or `Box<dyn Error>`. Name each type once, in item position:
/// `register_failure!(MyError, Wrapper<u32>);`
#[macro_export]
macro_rules! register_failure {
    (@variants $variants:expr, $failure:ty) => {
        $crate::expansion::inventory::submit! {
            $crate::expansion::Registration {
                find: |holder| {
                    let found = <$crate::expansion::Probe<$failure>>::NEW.finder().find(holder);
                    let nested = || holder.value::<$crate::RetryError<$failure>>();
                    (found.map(|it| it as &dyn $crate::Failure))
                        .or_else(|| nested().map(|it| it as &dyn $crate::Failure))
                },
                convert: |aborted, slot| {
                    <$crate::expansion::Probe<$failure>>::NEW.if_from_aborted().convert(aborted, slot);
                },
                size: ::core::mem::size_of::<$failure>(),
                variants: $variants,
            }
        }
    };
    ($($failure:ty),+ $(,)?) => {
        $($crate::register_failure!(@variants &[], $failure);)+
    };
}
