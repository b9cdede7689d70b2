//! Picks behaviour by the traits that a type is known to have where the macro is used.
//!
//! A ladder is a row of types, each of which dereferences to the next. Each rung has a method of
//! the same name, under its own bounds. Method lookup takes the first rung whose bounds hold. The
//! methods are inherent, so there is no trait to import into the user's scope.

use std::marker::PhantomData;

/// Stands for the type `T`. Its methods give the top rung of each ladder.
pub struct Probe<T>(PhantomData<fn() -> T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline]
    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

/// Defines the rungs of a ladder, and optionally the method of `Probe` that gives the first.
macro_rules! ladder {
    (fn $entry:ident: $top:ident $(, $rest:ident)*) => {
        impl<T> $crate::expansion::probe::Probe<T> {
            #[inline]
            pub fn $entry(self) -> $top<T> {
                $top(std::marker::PhantomData)
            }
        }

        ladder!($top $(, $rest)*);
    };
    ($last:ident) => {
        pub struct $last<T>(std::marker::PhantomData<fn() -> T>);
    };
    ($rung:ident, $next:ident $(, $rest:ident)*) => {
        ladder!($rung);

        impl<T> std::ops::Deref for $rung<T> {
            type Target = $next<T>;

            #[inline]
            fn deref(&self) -> &$next<T> {
                &$next(std::marker::PhantomData)
            }
        }

        ladder!($next $(, $rest)*);
    };
}
pub(super) use ladder;
