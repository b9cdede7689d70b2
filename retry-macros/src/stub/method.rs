//! A method of an annotated trait, and what its stub can do with it.

use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::format_ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, FnArg, Meta, Path, ReceiverKind, Result, Safety, Signature, TraitItemFn,
    Visibility,
};

use crate::attr::Attr;
use crate::attributes::{given_twice, refuse_track_caller};
use crate::check;
use crate::function::{
    Argument, Function, FunctionItem, Shape, is_detached, mutable_lender, never_result, return_type,
};
use crate::syntax::{find_bare_self, has_impl_trait};
use crate::tokens::cfgs;

pub(super) struct Method {
    pub(super) index: usize,
    /// Its signature, with a plain name for each argument.
    pub(super) sig: Signature,
    pub(super) cfgs: Vec<Attribute>,
    /// Empty if it has no annotation.
    pub(super) attr: Attr,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Annotated,
    /// Retried if the stub has options for it and its types allow.
    Optional,
    /// Passed on once.
    Forwarded,
    /// Left to its default body, because its signature needs the stub's own type.
    Defaulted,
    /// A compile error. It gets a body only so that no second error follows.
    Refused,
}

impl Method {
    pub(super) fn new(
        written: &TraitItemFn,
        annotations: &[Attribute],
        index: usize,
        library: &Path,
        errors: &mut Vec<Error>,
    ) -> Self {
        let mut sig = written.sig.clone();
        sig = Argument::signature(&sig, &Argument::all(&sig, &Attr::default()));
        let mut method = Self {
            index,
            sig,
            cfgs: cfgs(&written.attrs).cloned().collect(),
            attr: Attr::default(),
            role: Role::Forwarded,
        };
        let role = match (obstacle(&method.sig), annotations.first()) {
            (Some(_), None) if written.default.is_some() => Ok(Role::Defaulted),
            (Some(obstacle), _) => {
                errors.push(obstacle);
                Ok(Role::Refused)
            }
            (None, None) if method.may_repeat() => Ok(Role::Optional),
            (None, None) => Ok(Role::Forwarded),
            (None, Some(first)) => refuse_track_caller(&written.attrs)
                .and_then(|()| method.annotate(first, annotations.get(1)))
                .map(|()| Role::Annotated),
        };
        method.role = role.unwrap_or_else(|error| {
            errors.push(error);
            method.attr = Attr::default();
            Role::Forwarded
        });
        method.attr.library = library.clone();
        method
    }

    fn annotate(&mut self, annotation: &Attribute, second: Option<&Attribute>) -> Result<()> {
        if let Some(second) = second {
            return Err(given_twice(second));
        }
        let arguments = match &annotation.meta {
            Meta::Path(_) => TokenStream::new(),
            other => other.require_list()?.tokens.clone(),
        };
        let (attr, mistake) = Attr::parse(arguments);
        mistake.map_or(Ok(()), Err)?;
        let blocking_timeout =
            (attr.setting("attempt_timeout")).filter(|_| self.shape() == Shape::Blocking);
        let detached = (is_detached(&self.sig) && self.sig.receiver().is_some())
            .then(|| self.sig.output.span());
        let misplaced = [
            (
                detached,
                "a retry calls the implementation again, so this future must borrow `self`: write an `async fn`, or add `+ '_`",
            ),
            (
                attr.key("attempt"),
                "`attempt` gives the body a local, and the stub has no part in the body: annotate the impl's method instead",
            ),
            (
                attr.key("no_clone"),
                "the stub passes each attempt its own copy, so `no_clone` cannot apply: take a reference instead",
            ),
            (attr.key("crate"), "`crate` goes on the trait: move it there"),
            (
                blocking_timeout.map(|it| it.span),
                "a blocking attempt cannot be cut: make the method `async`, or write `total_timeout` or `expiration`",
            ),
        ];
        if let Some((Some(span), message)) = misplaced.iter().find(|(span, _)| span.is_some()) {
            return Err(Error::new(*span, message));
        }
        let item = self.item(&TokenStream::new());
        check::function(&attr, &Function::new(&item, &attr)?, annotation.meta.path().span())?;
        self.attr = attr;
        Ok(())
    }

    /// Whether options could make the method repeat, as far as its signature shows.
    fn may_repeat(&self) -> bool {
        let Some(output) = Shape::of(&self.sig).1.filter(|output| !never_result(output)) else {
            return false;
        };
        self.sig.receiver().is_some()
            && !(has_impl_trait(output) || is_detached(&self.sig))
            && mutable_lender(&self.sig, output).is_none()
    }

    pub(super) fn shape(&self) -> Shape {
        Shape::of(&self.sig).0
    }

    /// The name of its constant on the stub.
    pub(super) fn constant(&self) -> Ident {
        let name = self.sig.ident.unraw().to_string().to_uppercase();
        format_ident!("{name}", span = crate::tokens::ours(self.sig.ident.span()))
    }

    /// The method as a function in which one attempt evaluates `attempt`. A method that returns a
    /// future counts as `async`.
    pub(super) fn item(&self, attempt: &TokenStream) -> FunctionItem {
        let mut sig = self.sig.clone();
        if let (Shape::Boxed | Shape::Opaque, Some(output)) = Shape::of(&self.sig) {
            sig.asyncness = Some(syn::token::Async::default());
            sig.output = syn::parse_quote!(-> #output);
        }
        FunctionItem {
            attrs: self.cfgs.clone(),
            vis: Visibility::Inherited,
            sig,
            body: Some(Group::new(Delimiter::Brace, attempt.clone())),
        }
    }
}

/// What keeps a wrapper from passing the call on.
fn obstacle(sig: &Signature) -> Option<Error> {
    let advice = "give the method a default body and no annotation, or move it to another trait";
    if let Safety::Unsafe(keyword) = sig.safety {
        return Some(Error::new(keyword.span, format!("a stub makes no `unsafe` calls: {advice}")));
    }
    let inputs = sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.ty),
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Typed(_, ty) => Some(&**ty),
            _ => None,
        },
    });
    let own_type = inputs.chain(return_type(sig)).find_map(find_bare_self);
    let message = format!(
        "the stub's `Self` is not the type that it wraps, so it cannot pass this on: {advice}"
    );
    own_type.map(|span| Error::new(span, message))
}
