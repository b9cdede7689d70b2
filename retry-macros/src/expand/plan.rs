//! A function with its attribute, ready to be written out.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::annotation::annotation;
use crate::attr::Attr;
use crate::function::{Argument, Function, Passing};
use crate::library::{private, private_at};
use crate::syntax::inferable;
use crate::tokens::ours;

/// A function and its attribute, with the few choices on which stubs and fallbacks differ.
pub(crate) struct Plan<'a> {
    pub(crate) attr: &'a Attr,
    pub(crate) function: &'a Function<'a>,
    pub(crate) cloning: Cloning,
    /// A constant expression of type `&'static Annotation`.
    pub(crate) annotation: TokenStream,
    /// The run-time options: `()` or an `Option`.
    pub(crate) options: TokenStream,
    /// The `Returns` of the function's result.
    pub(crate) returns: TokenStream,
    /// The future that the body only awaits, which saves wrapping it in an async block.
    pub(crate) sole_future: Option<TokenStream>,
}

/// How an attempt gets its copy of an owned argument.
#[derive(Clone, Copy)]
pub(crate) enum Cloning {
    Required,
    /// Through a local, [`cloner`], that the caller found by probing.
    Probed,
    /// Not at all: the crate will not compile.
    Forged,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(attr: &'a Attr, function: &'a Function<'a>) -> Self {
        let span = function.output.span();
        let private = private_at(&attr.library, span);
        let output = inferable(&function.output);
        let name = syn::ext::IdentExt::unraw(&function.item.sig.ident).to_string();
        let mut plan = Self {
            attr,
            function,
            cloning: Cloning::Required,
            annotation: annotation(attr, &name, function.shape, true),
            options: quote!(()),
            returns: quote_spanned!(ours(span)=> { use #private::ReturnsResult as _; <#output>::__returns() }),
            sole_future: None,
        };
        if let Some(options) = plan.evaluate_options() {
            plan.options = options;
        }
        plan
    }

    pub(crate) fn fallback(attr: &'a Attr, function: &'a Function<'a>) -> Self {
        Self { cloning: Cloning::Forged, ..Self::new(attr, function) }
    }

    pub(super) fn private(&self) -> TokenStream {
        private(&self.attr.library)
    }

    /// A fresh copy of an owned argument that is held in `source`.
    pub(super) fn clone_of(&self, argument: &Argument, source: &impl ToTokens) -> TokenStream {
        let private = private_at(&self.attr.library, argument.span);
        let function = match self.cloning {
            Cloning::Required => quote_spanned!(ours(argument.span)=> #private::clone_argument),
            Cloning::Forged => quote!(#private::forge_argument),
            Cloning::Probed => cloner(argument).into_token_stream(),
        };
        quote_spanned!(ours(argument.span)=> #function(&#source))
    }

    /// The value of `options = …`, with the pattern arguments that it reads taken apart.
    pub(crate) fn evaluate_options(&self) -> Option<TokenStream> {
        let value = &self.attr.options.as_ref()?.value;
        let bindings = (self.function.arguments.iter())
            .filter(|it| !it.is_named && it.is_used_in(value))
            .map(|argument| {
                let (name, pattern) = (&argument.name, &argument.pattern);
                let source = match argument.passing {
                    Passing::Cloned => self.clone_of(argument, name),
                    Passing::Mutable => quote!(&mut *#name),
                    _ => quote!(#name),
                };
                quote!(#[allow(unused_mut, unused_variables)] let #pattern = #source;)
            });
        let private = private_at(&self.attr.library, value.span());
        let evaluate = quote_spanned!(ours(value.span())=> #private::to_options(&(#value)));
        Some(quote!({ #(#bindings)* #evaluate }))
    }
}

/// The local that holds the function which clones `argument`, under [`Cloning::Probed`].
pub(crate) fn cloner(argument: &Argument) -> syn::Ident {
    quote::format_ident!("__clone_{}", argument.name, span = Span::mixed_site())
}
