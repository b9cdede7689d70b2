//! Checks the names in `do_not_retry` against the error type, at compile time.

use std::ops::Deref;
use std::sync::Arc;

use super::Probe;
use crate::Failure;
use crate::failure::ErasedError;

/// A derived `Failure` with no transparent variant, so that all its names are known.
pub trait KnownNames {}

/// The type has the failure type with this hash.
pub trait Name<const HASH: u64> {}

/// The same, with a message that lists no hashes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no failure type with this name",
    label = "no variant of `{Self}` has this name or `rename`",
    note = "names match exactly, case included; a variant can also be listed by its path"
)]
pub trait HasName<const HASH: u64> {}

#[diagnostic::do_not_recommend]
impl<T: Name<HASH>, const HASH: u64> HasName<HASH> for T {}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: KnownNames> KnownNames for $pointer<T> {}

        impl<T: Name<HASH>, const HASH: u64> Name<HASH> for $pointer<T> {}
    )*};
}

pointers!(Box, Arc);

/// Implemented by nothing, for its message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no failure types, so this name can never match",
    label = "write a pattern here instead of a name",
    note = "or add `#[derive(method_retry::Failure)]` to `{Self}`, or an `E: Failure` bound if it is generic"
)]
pub trait Named {}

impl<E: KnownNames> Probe<E, 6> {
    pub fn __name<const HASH: u64>(&self)
    where
        E: HasName<HASH>,
    {
    }
}

impl<E: Failure> Probe<E, 5> {
    pub fn __name<const HASH: u64>(&self) {}
}

impl<E: Deref<Target: ErasedError>> Probe<E, 4> {
    pub fn __name<const HASH: u64>(&self) {}
}

impl<E> Probe<E, 3> {
    pub fn __name<const HASH: u64>(&self)
    where
        E: Named,
    {
    }
}
