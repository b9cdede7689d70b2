//! How each argument reaches an attempt.

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{
    Attribute, FnArg, Pat, PatIdent, PatType, Receiver, ReceiverKind, Signature, Type, parse_quote,
};

use super::receiver::RENAMED;
use crate::attr::Attr;
use crate::syntax::{bindings, type_argument, ungroup};
use crate::tokens::{cfgs, mentions, ours};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    /// A shared reference, copied.
    Shared,
    /// Owned, and cloned for each attempt.
    Cloned,
    /// Bound to `_`, and only kept alive.
    Ignored,
    /// Not used by the async block that the function returns, and so left as it was written.
    Outside,
    /// Owned and named in `no_clone`. Each attempt borrows it, and hands it back.
    InPlace,
    /// `&mut T`, reborrowed.
    Mutable,
    /// `Pin<&mut T>`, reborrowed.
    Pinned,
    /// `Option<&mut T>`, reborrowed.
    OptionalMutable,
}

impl Passing {
    fn of(ty: &Type) -> Self {
        let is_mutable =
            |ty: &Type| matches!(ungroup(ty), Type::Reference(it) if it.mutability.is_some());
        match ungroup(ty) {
            _ if is_mutable(ty) => Self::Mutable,
            Type::Reference(_) => Self::Shared,
            _ if type_argument(ty, "Pin").is_some_and(is_mutable) => Self::Pinned,
            _ if type_argument(ty, "Option").is_some_and(is_mutable) => Self::OptionalMutable,
            _ => Self::Cloned,
        }
    }

    /// Whether the call keeps the value, and drops it when it ends.
    pub(crate) fn is_kept(self) -> bool {
        matches!(self, Self::Cloned | Self::Ignored | Self::InPlace)
    }

    /// Whether the running attempt holds the argument, which no one else may then use.
    pub(crate) fn is_lent(self) -> bool {
        !matches!(self, Self::Shared | Self::Cloned | Self::Ignored | Self::Outside)
    }
}

pub(crate) struct Argument {
    /// Its name in the outer signature.
    pub(crate) name: Ident,
    /// Its name in the expansion, which differs only for `self`.
    pub(crate) local: Ident,
    /// The pattern that binds it for the body.
    pub(crate) pattern: TokenStream,
    /// The variables in the pattern.
    pub(crate) bindings: Vec<Ident>,
    /// The pattern is a plain name.
    pub(crate) is_named: bool,
    pub(crate) passing: Passing,
    pub(crate) attrs: Vec<Attribute>,
    /// Where an error about it should point.
    pub(crate) span: Span,
}

impl Argument {
    pub(crate) fn all(sig: &Signature, attr: &Attr) -> Vec<Self> {
        let arguments = sig.inputs.iter().enumerate().map(|(position, input)| {
            let mut argument = match input {
                FnArg::Receiver(receiver) => Self::receiver(receiver),
                FnArg::Typed(typed) => Self::typed(typed, position),
            };
            argument.keep_in_place_if_named(attr);
            argument
        });
        arguments.collect()
    }

    /// For a function that returns an async block: its attempts take what that block captures,
    /// which may be locals as well as arguments.
    pub(super) fn follow_block(
        arguments: &mut Vec<Self>,
        locals: Vec<PatIdent>,
        block: &Group,
        attr: &Attr,
    ) {
        for argument in arguments.iter_mut() {
            let is_hidden = locals.iter().any(|local| local.ident == argument.name);
            let is_captured = argument.is_used_in(block) || mentions(block, &argument.name);
            if is_hidden || !(is_captured || argument.is_read_by(attr)) {
                (argument.passing, argument.local) = (Passing::Outside, argument.name.clone());
            }
        }
        for local in locals.into_iter().rev().filter(|local| mentions(block, &local.ident)) {
            if !arguments.iter().any(|it| it.name == local.ident && it.passing != Passing::Outside)
            {
                let mut argument = Self::typed(&parse_quote!(#local: _), arguments.len());
                argument.keep_in_place_if_named(attr);
                arguments.push(argument);
            }
        }
    }

    fn keep_in_place_if_named(&mut self, attr: &Attr) {
        if self.passing == Passing::Cloned && attr.no_clone.contains(&self.name) {
            self.passing = Passing::InPlace;
        }
    }

    fn receiver(receiver: &Receiver) -> Self {
        let passing = match &receiver.kind {
            ReceiverKind::Reference(_, _, Some(_)) => Passing::Mutable,
            ReceiverKind::Reference(..) => Passing::Shared,
            ReceiverKind::Typed(_, ty) => Passing::of(ty),
            _ => Passing::Cloned,
        };
        let span = receiver.self_token.span;
        let mutability = receiver.mutability;
        // A shared `self` is simply captured, so the body stays exactly as it was written.
        let keeps_name = passing == Passing::Shared && mutability.is_none();
        let local = Ident::new(if keeps_name { "self" } else { RENAMED }, span);
        Self {
            name: Ident::new("self", span),
            pattern: quote!(#mutability #local),
            bindings: vec![local.clone()],
            local,
            is_named: true,
            passing,
            attrs: receiver.attrs.clone(),
            span,
        }
    }

    fn typed(typed: &PatType, position: usize) -> Self {
        let span = typed.pat.span();
        let name = match &*typed.pat {
            Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none() => Some(it.ident.clone()),
            _ => None,
        };
        let is_named = name.is_some();
        let name = name.unwrap_or_else(|| format_ident!("__argument{position}", span = ours(span)));
        Self {
            local: name.clone(),
            name,
            pattern: typed.pat.to_token_stream(),
            bindings: bindings(&typed.pat),
            is_named,
            passing: match &*typed.pat {
                Pat::Wild(_) => Passing::Ignored,
                _ => Passing::of(&typed.ty),
            },
            attrs: typed.attrs.clone(),
            span,
        }
    }

    pub(crate) fn is_renamed_self(&self) -> bool {
        self.name != self.local
    }

    /// Whether `code` uses a name that the argument binds.
    pub(crate) fn is_used_in(&self, code: impl ToTokens) -> bool {
        self.bindings.iter().any(|name| mentions(&code, name))
    }

    /// Whether the code in the attribute's keys uses the argument.
    pub(crate) fn is_read_by(&self, attr: &Attr) -> bool {
        attr.code().any(|code| self.is_used_in(code))
    }

    pub(crate) fn cfgs(&self) -> Vec<&Attribute> {
        cfgs(&self.attrs).collect()
    }

    /// `sig` with each argument under its plain [`name`](Self::name).
    pub(crate) fn signature(sig: &Signature, arguments: &[Self]) -> Signature {
        let mut sig = sig.clone();
        for (input, argument) in sig.inputs.iter_mut().zip(arguments) {
            match input {
                _ if argument.passing == Passing::Outside => {}
                FnArg::Receiver(receiver) => receiver.mutability = None,
                FnArg::Typed(typed) => {
                    let name = &argument.name;
                    *typed.pat = parse_quote!(#name);
                    typed.attrs = argument.cfgs().into_iter().cloned().collect();
                }
            }
        }
        sig
    }
}
