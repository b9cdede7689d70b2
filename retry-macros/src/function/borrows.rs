//! What a function's result borrows, as far as its signature shows.

use quote::ToTokens;
use syn::{
    CapturedParam, FnArg, Generics, Ident, Lifetime, ReceiverKind, Signature, Type, TypeParamBound,
    WherePredicate,
};

use super::shape::{ReturnedFuture, Shape};
use crate::syntax::{ELIDED, free_lifetimes, ungroup};

/// The `&mut` argument that `output` borrows from, if any.
pub(crate) fn mutable_lender(sig: &Signature, output: &Type) -> Option<String> {
    let borrowed = free_lifetimes(output);
    let self_lends = sig.receiver().is_some_and(|it| !matches!(it.kind, ReceiverKind::Value));
    sig.inputs.iter().find_map(|input| {
        let (name, lifetime, takes_elided) = match input {
            FnArg::Receiver(it) => match &it.kind {
                ReceiverKind::Reference(_, lifetime, Some(_)) => {
                    ("self".to_owned(), lifetime, true)
                }
                _ => return None,
            },
            FnArg::Typed(it) => match ungroup(&it.ty) {
                Type::Reference(ty) if ty.mutability.is_some() => {
                    (it.pat.to_token_stream().to_string(), &ty.lifetime, !self_lends)
                }
                _ => return None,
            },
        };
        let is_ours = |used: &Ident| {
            if used == ELIDED {
                takes_elided
            } else {
                lifetime.as_ref().is_some_and(|it| it.ident == *used)
            }
        };
        borrowed.iter().any(is_ours).then_some(name)
    })
}

/// Whether the function returns a future that is not allowed to borrow from `self`.
pub(crate) fn is_detached(sig: &Signature) -> bool {
    let Some(future) = ReturnedFuture::of(sig) else {
        return false;
    };
    // With no lifetime bound, a `dyn Future` is `'static`, and an `impl Future` borrows everything.
    let mut detached = future.shape == Shape::Boxed;
    for bound in &future.bounds {
        match bound {
            TypeParamBound::Lifetime(lifetime) if self_lasts_for(sig, lifetime) => detached = false,
            TypeParamBound::Lifetime(_) => return true,
            TypeParamBound::PreciseCapture(captures) => {
                let captures_self = captures.params.iter().any(
                    |param| matches!(param, CapturedParam::Lifetime(it) if self_lasts_for(sig, it)),
                );
                if !captures_self {
                    return true;
                }
            }
            _ => {}
        }
    }
    detached
}

/// Whether `self` may be held for the whole of `lifetime`.
fn self_lasts_for(sig: &Signature, lifetime: &Lifetime) -> bool {
    match sig.receiver().map(|it| &it.kind) {
        _ if lifetime.ident == "static" => false,
        Some(ReceiverKind::Reference(_, own, _)) if lifetime.ident != ELIDED => (own.as_ref())
            .is_some_and(|own| own.ident == lifetime.ident || outlives_another(&sig.generics, own)),
        _ => true,
    }
}

/// Whether the lifetime has a bound, such as the `'life0: 'async_trait` of `#[async_trait]`.
fn outlives_another(generics: &Generics, lifetime: &Lifetime) -> bool {
    let mut predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    generics.lifetimes().any(|it| it.lifetime.ident == lifetime.ident && !it.bounds.is_empty())
        || predicates.any(
            |it| matches!(it, WherePredicate::Lifetime(it) if it.lifetime.ident == lifetime.ident),
        )
}
