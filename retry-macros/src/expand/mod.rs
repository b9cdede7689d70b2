//! Writes the call of a function: its annotation, its attempts and the code in its keys.

mod annotation;
mod answers;
mod attempts;
mod patterns;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Path, Visibility, parse_quote};

pub(crate) use annotation::{Home, annotation};

use crate::attr::Attr;
use crate::function::{Argument, Function, Passing, Shape, holds_borrowed_error};
use crate::syntax::inferable;
use crate::tokens::{local, ours, rewrite};

/// A function and its attribute, with the few choices on which stubs and fallbacks differ.
pub(crate) struct Plan<'a> {
    pub(crate) attr: &'a Attr,
    pub(crate) function: &'a Function<'a>,
    pub(crate) cloning: Cloning,
    /// A block that gives the `&'static Annotation`.
    pub(crate) annotation: TokenStream,
    /// The run-time options: `()` or an `Option`.
    pub(crate) options: TokenStream,
    /// The `Returns` of the function's result.
    pub(crate) returns: TokenStream,
    /// Convert `Aborted` if the error type can, because a stub's options may set a timeout.
    pub(crate) may_abort: bool,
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
            annotation: annotation(attr, &name, Home::Function),
            options: quote!(()),
            returns: quote_spanned!(ours(span)=> { use #private::ReturnsResult as _; <#output>::__returns() }),
            may_abort: false,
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

    fn private(&self) -> TokenStream {
        private(&self.attr.library)
    }

    /// A fresh copy of an owned argument that is held in `source`.
    fn clone_of(&self, argument: &Argument, source: &impl ToTokens) -> TokenStream {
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

    /// A block that gives the call's future, or runs it if it is blocking.
    pub(crate) fn call(&self) -> TokenStream {
        let Self { annotation, options, returns: returns_value, .. } = self;
        let [returns, slot, body, code] =
            ["__returns", "__options", "__body", "__answers"].map(local);
        let receiver = (self.function.arguments.iter())
            .filter(|it| it.is_renamed_self())
            .map(|Argument { name, local, .. }| quote!(let #local = #name;));
        let (copies, answers) = self.answers();
        let attempts = self.attempts();
        let borrowed = holds_borrowed_error(&self.function.output).then(|| quote!(.borrowed()));
        let operation = quote! {
            #body.with(#returns.error() #borrowed.__inspect(), || #annotation, #code)
        };
        let run = if self.function.shape == Shape::Blocking {
            quote!(#operation.block(&#slot))
        } else {
            quote!(#operation.future(#slot, #returns.error().__kept()))
        };
        quote!({
            let #returns = #returns_value;
            let #slot = #options;
            #(#receiver)*
            #copies
            let #body = #attempts;
            let #code = #answers;
            #run
        })
    }
}

/// The annotated function, whole.
pub(crate) fn function(plan: &Plan<'_>) -> TokenStream {
    let function = plan.function;
    let (attrs, vis) = (&function.item.attrs, &function.item.vis);
    let mut sig = function.outer_signature();
    let mut body = plan.call();
    if let Some(surround) = &function.surround {
        let statements = surround.around(&body);
        body = quote!({ #statements });
    }
    let mut allowed = Vec::new();
    if function.shape == Shape::Async {
        let (library, output) = (&plan.attr.library, &function.output);
        sig.asyncness = None;
        sig.output = parse_quote!(-> #library::Retry<impl #library::Call<Output = #output>>);
        // Only a function with no visibility can be in a trait impl.
        if matches!(vis, Visibility::Inherited) {
            allowed.push(quote!(refining_impl_trait));
        }
    }
    if (function.arguments.iter()).any(|it| it.is_named && it.name.to_string().starts_with('_')) {
        allowed.push(quote!(clippy::no_effect_underscore_binding, clippy::used_underscore_binding));
    }
    // An attempt changes its own copy of a local, not the original.
    if function.arguments.len() > sig.inputs.len() {
        allowed.push(quote!(unused_mut));
    }
    // The function ends where the user's did, which is how lints tell that it is theirs.
    let body = match (&function.item.body, body.into_iter().next()) {
        (Some(written), Some(TokenTree::Group(block))) => {
            crate::tokens::regroup(written, block.stream())
        }
        _ => unreachable!("a function with no body is refused, and a call is a block"),
    };
    quote!(#(#attrs)* #(#[allow(#allowed)])* #vis #sig #body)
}

/// The local that holds the function which clones `argument`, under [`Cloning::Probed`].
pub(crate) fn cloner(argument: &Argument) -> syn::Ident {
    quote::format_ident!("__clone_{}", argument.name, span = Span::mixed_site())
}

/// The module that expansions call into.
pub(crate) fn private(library: &Path) -> TokenStream {
    quote!(#library::__private)
}

/// The same, placed so that an error in the call points at `location`.
pub(crate) fn private_at(library: &Path, location: Span) -> TokenStream {
    rewrite(private(library), &mut |tokens| {
        for token in tokens {
            token.set_span(token.span().located_at(location));
        }
    })
}
