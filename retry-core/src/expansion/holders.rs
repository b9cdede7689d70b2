//! The ways in which the value of `options`, `budget` or `hedge` may be held.

/// Implements `$holds` for `$held` itself, and for an `Option` of a holder or a pointer to one.
///
/// Each key has a trait of its own, so that its compile error can name the key.
macro_rules! holders {
    ($holds:ident::$get:ident -> $held:ty) => {
        #[diagnostic::do_not_recommend]
        impl $holds for $held {
            #[inline]
            fn $get(&self) -> Option<&$held> {
                Some(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $holds> $holds for Option<T> {
            #[inline]
            fn $get(&self) -> Option<&$held> {
                self.as_ref()?.$get()
            }
        }

        holders!($holds::$get -> $held: &T, &mut T, Box<T>, std::sync::Arc<T>, std::sync::LazyLock<T>);
    };
    ($holds:ident::$get:ident -> $held:ty: $($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $holds> $holds for $pointer {
            #[inline]
            fn $get(&self) -> Option<&$held> {
                T::$get(self)
            }
        }
    )*};
}
pub(super) use holders;
