//! Writes the impls that pass a trait's items on to an inner implementation.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ReceiverKind, TraitItem, parse_quote};

use super::annotated_trait::Trait;
use super::method::{Method, Role};
use crate::function::{Argument, ReturnedFuture};
use crate::library::private;
use crate::syntax::{parameter_names, requires_sized_self};
use crate::tokens::cfgs;

impl Trait<'_> {
    /// `<__Inner as Trait<…>>`.
    fn inner(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.item.ident, self.item.generics.split_for_impl());
        quote!(<__Inner as #name #arguments>)
    }

    /// One call of the inner implementation, not awaited. `receiver` stands for `self`.
    pub(super) fn forward(&self, method: &Method, receiver: &TokenStream) -> TokenStream {
        let (inner, sig) = (self.inner(), &method.sig);
        let generics = parameter_names(&sig.generics);
        let arguments = Argument::all(sig, &method.attr).into_iter().map(|argument| {
            let (name, cfgs) = (&argument.name, argument.cfgs());
            if name == "self" { receiver.clone() } else { quote!(#(#cfgs)* #name) }
        });
        let name = &sig.ident;
        quote!(#inner::#name::<#(#generics),*>(#(#arguments),*))
    }

    /// A method that passes the call on once, or none if the default body is to serve.
    pub(super) fn forwarded(&self, method: &Method, receiver: &TokenStream) -> Option<TokenStream> {
        let Method { sig, cfgs, .. } = method;
        let body = match method.role {
            Role::Defaulted => return None,
            Role::Refused => quote!(::core::unreachable!()),
            _ => {
                let (call, wait) =
                    (self.forward(method, receiver), sig.asyncness.map(|_| quote!(.await)));
                quote!(#call #wait)
            }
        };
        Some(quote!(#(#cfgs)* #sig { #body }))
    }

    /// Implements the trait for `wrapper`, a type that holds an `__Inner` with these `bounds`.
    pub(super) fn implement(
        &self,
        wrapper: &TokenStream,
        bounds: &[TokenStream],
        methods: impl Iterator<Item = TokenStream>,
    ) -> TokenStream {
        let (item, inner) = (self.item, self.inner());
        let (name, supertraits) = (&item.ident, &item.supertraits);
        let (_, arguments, _) = item.generics.split_for_impl();
        let mut generics = item.generics.clone();
        generics.params.push(parse_quote!(__Inner: #name #arguments #(+ #bounds)*));
        (generics.make_where_clause().predicates).push(parse_quote!(#wrapper: #supertraits));
        let (generics, _, where_clause) = generics.split_for_impl();
        let associated = item.items.iter().filter_map(|member| {
            let (attrs, definition) = match member {
                TraitItem::Const(it) => {
                    let (name, ty) = (&it.ident, &it.ty);
                    (&it.attrs, quote!(const #name: #ty = #inner::#name;))
                }
                TraitItem::Type(it) => {
                    let (name, (generics, arguments, bounds)) =
                        (&it.ident, it.generics.split_for_impl());
                    (&it.attrs, quote!(type #name #generics = #inner::#name #arguments #bounds;))
                }
                _ => return None,
            };
            let cfgs = cfgs(attrs);
            Some(quote!(#(#cfgs)* #definition))
        });
        let unsafety = item.unsafety;
        quote! {
            #[allow(deprecated, mismatched_lifetime_syntaxes, unused_variables, clippy::all, clippy::pedantic)]
            #unsafety impl #generics #name #arguments for #wrapper #where_clause {
                #(#associated)*
                #(#methods)*
            }
        }
    }

    /// Whether the method promises a future that is `Send`.
    pub(super) fn promises_send(method: &Method) -> bool {
        ReturnedFuture::of(&method.sig).is_some_and(|future| future.is_send())
    }

    /// Implements the trait for `Arc`, so that a stub can wrap an `Arc<dyn Trait>`. That takes a
    /// trait whose methods all work through a shared reference.
    pub(super) fn shared(&self) -> Option<TokenStream> {
        let is_shared = |method: &Method| {
            let by_reference = (method.sig.receiver())
                .is_none_or(|it| matches!(it.kind, ReceiverKind::Reference(_, _, None)));
            by_reference && !matches!(method.role, Role::Defaulted | Role::Refused)
        };
        if !self.methods.iter().all(is_shared) {
            return None;
        }
        let mut bounds = Vec::new();
        if !self.methods.iter().any(|it| requires_sized_self(&it.sig.generics)) {
            bounds.push(quote!(?::core::marker::Sized));
        }
        if self.methods.iter().any(Self::promises_send) {
            bounds.push(quote!(::core::marker::Sync));
        }
        let methods = self.methods.iter().filter_map(|method| {
            let receiver = method.sig.receiver().map(|it| it.self_token).into_token_stream();
            self.forwarded(method, &quote!(&**#receiver))
        });
        let private = private(self.library);
        Some(self.implement(&quote!(#private::Arc<__Inner>), &bounds, methods))
    }
}
