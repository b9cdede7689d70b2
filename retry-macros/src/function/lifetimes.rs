//! What a function's result borrows, as far as its signature shows.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{FnArg, ReceiverKind, Signature, Type};

use super::Shape;
use super::output::ungroup;
use crate::tokens::{find_ident, is_ident, is_punct, rewrite};

const ELIDED: &str = "_";

/// The lifetimes in these tokens, other than `'static` and those inside `Fn(…)`.
fn lifetimes(tokens: impl ToTokens) -> Vec<String> {
    let has_own_scope =
        |name: &syn::Ident| ["fn", "Fn", "FnMut", "FnOnce"].iter().any(|it| name == it);
    let mut found = Vec::new();
    if find_ident(&tokens, &has_own_scope).is_some() {
        return found;
    }
    rewrite(tokens, &mut |level: &mut Vec<TokenTree>| {
        for at in 0..level.len() {
            let next = level.get(at + 1);
            if is_punct(level.get(at), '&') && !is_punct(next, '\'') {
                found.push(ELIDED.to_owned());
            } else if is_punct(level.get(at), '\'') && !is_ident(next, "static") {
                found.extend(next.map(ToString::to_string));
            }
        }
    });
    found
}

/// The `&mut` argument that `output` borrows from, if any.
pub(crate) fn mutable_lender(sig: &Signature, output: &Type) -> Option<String> {
    let borrowed = lifetimes(output);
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
        let is_ours = |used: &String| match &**used {
            ELIDED => takes_elided,
            named => lifetime.as_ref().is_some_and(|it| it.ident == named),
        };
        borrowed.iter().any(is_ours).then_some(name)
    })
}

/// Whether the function returns a future that may not borrow from `self`.
pub(crate) fn is_detached(sig: &Signature) -> bool {
    match Shape::of(sig).0 {
        Shape::Boxed => lifetimes(&sig.output).is_empty(),
        Shape::Opaque => {
            let output = sig.output.to_token_stream().to_string();
            output.contains("+ 'static")
                || output.contains("+ use") && lifetimes(&sig.output).is_empty()
        }
        Shape::Async | Shape::Blocking => false,
    }
}
