//! How a function gives its result: at once, or through some kind of future.

use syn::punctuated::Punctuated;
use syn::{GenericArgument, ReturnType, Signature, Token, Type, TypeParamBound, parse_quote};

use crate::syntax::{generic_arguments, last_segment, trait_bound, type_argument, ungroup};

/// How a function gives its result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Async,
    /// It returns `Pin<Box<dyn Future>>`, as `#[async_trait]` makes it.
    Boxed,
    /// It returns `impl Future`, or runs an async block as `#[tokio::main]` makes it.
    Opaque,
    Blocking,
}

impl Shape {
    /// The shape, and the type that one attempt gives.
    pub(crate) fn of(sig: &Signature) -> (Self, Option<&Type>) {
        match ReturnedFuture::of(sig) {
            Some(future) => (future.shape, Some(future.output)),
            None if sig.asyncness.is_some() => (Self::Async, return_type(sig)),
            None => (Self::Blocking, return_type(sig)),
        }
    }
}

/// The future that a plain `fn` names as its return type.
pub(crate) struct ReturnedFuture<'a> {
    pub(super) shape: Shape,
    output: &'a Type,
    /// The bounds on the future itself. Those inside its output are not among them.
    pub(super) bounds: Punctuated<TypeParamBound, Token![+]>,
}

impl<'a> ReturnedFuture<'a> {
    pub(crate) fn of(sig: &'a Signature) -> Option<Self> {
        let ty = return_type(sig).filter(|_| sig.asyncness.is_none())?;
        Self::from_alias(ty).or_else(|| Self::from_bounds(ty))
    }

    pub(crate) fn is_send(&self) -> bool {
        trait_bound(&self.bounds, "Send").is_some()
    }

    /// Reads `BoxFuture<'a, T>` and `LocalBoxFuture<'a, T>`, of the `futures` crate.
    fn from_alias(ty: &'a Type) -> Option<Self> {
        let (output, mut bounds): (_, Punctuated<_, _>) = match type_argument(ty, "BoxFuture") {
            Some(output) => (output, parse_quote!(Send)),
            None => (type_argument(ty, "LocalBoxFuture")?, Punctuated::new()),
        };
        bounds.push(match generic_arguments(last_segment(ty)?).next()? {
            GenericArgument::Lifetime(lifetime) => parse_quote!(#lifetime),
            _ => parse_quote!('_),
        });
        Some(Self { shape: Shape::Boxed, output, bounds })
    }

    /// Reads `impl Future` and `Pin<Box<dyn Future>>`.
    fn from_bounds(ty: &'a Type) -> Option<Self> {
        let (shape, bounds) = match ungroup(ty) {
            Type::ImplTrait(it) => (Shape::Opaque, &it.bounds),
            _ => match ungroup(type_argument(type_argument(ty, "Pin")?, "Box")?) {
                Type::TraitObject(it) => (Shape::Boxed, &it.bounds),
                _ => return None,
            },
        };
        let output = generic_arguments(trait_bound(bounds, "Future")?).find_map(|it| match it {
            GenericArgument::AssocType(output) => Some(&output.ty),
            _ => None,
        })?;
        Some(Self { shape, output, bounds: bounds.clone() })
    }
}

pub(crate) fn return_type(sig: &Signature) -> Option<&Type> {
    match &sig.output {
        ReturnType::Default => None,
        ReturnType::Type(_, ty) => Some(ty),
    }
}
