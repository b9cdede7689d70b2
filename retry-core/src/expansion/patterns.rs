//! Applies a pattern to an error and its causes.
//!
//! The macro writes `probe.pattern(head).place().matches(error, chain, test)`. `head` gives the
//! pattern's type `P`. `place` says where a `P` can be in an `E`, and `matches` looks there.

use std::borrow::Borrow;
use std::error::Error;
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::names::KnownNames;
use super::probe::{Probe, ladder};
use crate::failure::{Cancelled, Chain, Failure, Holder, Link};

/// A type that derives `Failure`, and can be downcast.
pub trait Derived: 'static {}

impl<E> Probe<E> {
    pub fn pattern<P>(self, _head: impl Fn(&P)) -> BehindPointer<(P, E)> {
        BehindPointer(PhantomData)
    }

    /// For a pattern that ends in `Cancelled`, which may be ours or the user's own.
    pub fn cancelled<P>(self, _head: impl Fn(&P)) -> OurCancelled<P> {
        OurCancelled(PhantomData)
    }
}

macro_rules! places {
    ($($rung:ident: $([$($generics:tt)*] $pair:ty => $place:ident<$found:ty>),+;)*) => {
        ladder!($($rung),*);

        $($(impl<$($generics)*> $rung<$pair> {
            pub fn place(&self) -> $place<$found> {
                $place(PhantomData)
            }
        })+)*
    };
}

// Where `E` has no causes, the pattern is tested as an `E`, and rustc reports a mismatch.
places! {
    BehindPointer:
        [P] (P, Box<P>) => AtAnyDepth<(P, Box<P>)>,
        [P] (P, Arc<P>) => AtAnyDepth<(P, Arc<P>)>,
        [P] (P, Rc<P>) => AtAnyDepth<(P, Rc<P>)>,
        ['a, P] (P, &'a P) => AtAnyDepth<(P, &'a P)>;
    SameType: [E] (E, E) => AtAnyDepth<(E, E)>;
    InDerivedWithoutCauses: [P, E: KnownNames] (P, E) => AtAnyDepth<(E, E)>;
    InFailure: [P, E: Failure] (P, E) => AsIoKind<P>;
    InError: [P, E: Error] (P, E) => AsIoKind<P>;
    InPointerToFailure: [P, E: Deref<Target: Failure>] (P, E) => AsIoKind<P>;
    InPointerToError: [P, E: Deref<Target: Error>] (P, E) => AsIoKind<P>;
    InOther: [P, E] (P, E) => AtAnyDepth<(E, E)>;
}

fn any_cause<'a, P: 'a>(
    chain: &Chain<'a>,
    find: fn(Holder<'a>) -> Option<&'a P>,
    test: impl Fn(&P) -> bool,
) -> bool {
    chain.links().flat_map(Link::holders).filter_map(find).any(test)
}

// The pattern has the error's own type.
ladder!(AtAnyDepth, AtTop);

impl<P: Derived, E: Borrow<P>> AtAnyDepth<(P, E)> {
    pub fn matches(&self, error: &E, chain: &Chain<'_>, test: impl Fn(&P) -> bool) -> bool {
        test(error.borrow()) || any_cause(chain, Holder::value, test)
    }
}

impl<P, E: Borrow<P>> AtTop<(P, E)> {
    pub fn matches(&self, error: &E, _: &Chain<'_>, test: impl Fn(&P) -> bool) -> bool {
        test(error.borrow())
    }
}

// The pattern has the type of a cause.
ladder!(AsIoKind, AsErrorOrContext, AsLocalError, AsDerived);

impl AsIoKind<io::ErrorKind> {
    pub fn matches<E>(
        &self,
        _: &E,
        chain: &Chain<'_>,
        test: impl Fn(&io::ErrorKind) -> bool,
    ) -> bool {
        any_cause(chain, Holder::error_or_context::<io::Error>, |error| test(&error.kind()))
    }
}

impl<P: Error + Send + Sync + 'static> AsErrorOrContext<P> {
    pub fn matches<E>(&self, _: &E, chain: &Chain<'_>, test: impl Fn(&P) -> bool) -> bool {
        any_cause(chain, Holder::error_or_context, test)
    }
}

impl<P: Error + 'static> AsLocalError<P> {
    pub fn matches<E>(&self, _: &E, chain: &Chain<'_>, test: impl Fn(&P) -> bool) -> bool {
        any_cause(chain, Holder::error, test)
    }
}

impl<P> AsDerived<P> {
    pub fn matches<E>(&self, _: &E, chain: &Chain<'_>, test: impl Fn(&P) -> bool) -> bool
    where
        P: Searchable,
    {
        any_cause(chain, Holder::value, test)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Error`, so it can never be among an error's causes",
    label = "write a pattern of an error type, or an `io::ErrorKind`"
)]
pub trait Searchable: 'static {}

#[diagnostic::do_not_recommend]
impl<T: Derived> Searchable for T {}

ladder!(OurCancelled, OtherCancelled);

/// Implemented by nothing, for its message.
#[diagnostic::on_unimplemented(
    message = "`Cancelled` is never retried, so it cannot be listed",
    label = "remove this entry"
)]
pub trait Listable {}

impl OurCancelled<Cancelled> {
    /// Never compiles. Its result takes the pattern in any error type, so no second error follows.
    pub fn check<T: Listable, Pattern>(&self, _: T, _: Pattern) -> InError<(Cancelled, io::Error)> {
        InError(PhantomData)
    }
}

impl<P> OtherCancelled<P> {
    pub fn check<Pattern>(&self, (): (), pattern: Pattern) -> Pattern {
        pattern
    }
}
