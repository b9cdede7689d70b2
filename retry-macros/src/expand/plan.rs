//! A function with its attribute, ready to be written out.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Path, parse_quote};

use super::annotation::annotation;
use crate::attr::{Attr, Code};
use crate::function::{Argument, Function, Passing, Shape};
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
        let name = {
            let private = crate::library::private(&attr.library);
            // `Plan::call` declares that type.
            quote!(#private::function_name(#private::module_path!(), #private::type_name::<__Annotated>()))
        };
        let mut plan = Self {
            attr,
            function,
            cloning: Cloning::Required,
            annotation: annotation(attr, &name, &function.item.sig, function.shape, true),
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

    /// The library's `Timeout` for the preset, where only that can give an async attempt a timeout.
    pub(super) fn preset_timeout(&self) -> Option<TokenStream> {
        let decides = self.attr.timeout().is_none() && self.function.shape != Shape::Blocking;
        let Code { key, value } = self.attr.preset.as_ref().filter(|_| decides)?;
        let private = private_at(&self.attr.library, *key);
        Some(quote_spanned!(ours(*key)=> #private::Timeout::<{ #private::has_timeout(#value) }>))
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

    /// The value of `options = …`.
    pub(crate) fn evaluate_options(&self) -> Option<TokenStream> {
        let value = &self.attr.options.as_ref()?.value;
        Some(self.evaluate(value, "to_options"))
    }

    /// The value of `budget`: a reference if the call can hold one, and otherwise a clone.
    pub(super) fn evaluate_budget(&self) -> Option<TokenStream> {
        let (private, library) = (self.private(), &self.attr.library);
        let Some(Code { value, .. }) = &self.attr.budget else {
            return self.attr.key("budget").map(|_| {
                quote!({
                    static BUDGET: #private::OwnBudget =
                        #private::OwnBudget::new(<#library::RetryBudget as ::core::default::Default>::default);
                    #private::borrow_budget(&BUDGET)
                })
            });
        };
        Some(self.borrow_or_clone(value, "budget"))
    }

    /// The value of `hedge`, held as a budget is.
    pub(super) fn evaluate_hedge(&self) -> Option<TokenStream> {
        Some(self.borrow_or_clone(&self.attr.hedge.as_ref()?.value, "hedge"))
    }

    fn borrow_or_clone(&self, value: &Expr, key: &str) -> TokenStream {
        let [borrow, clone] = &["borrow", "clone"].map(|way| format!("{way}_{key}"));
        let place = without_reference(value);
        let Some(root) = place_root(place) else {
            return self.evaluate(value, clone);
        };
        let mut arguments = self.function.arguments.iter();
        match arguments.find(|it| root.is_ident(&it.name) || it.is_used_in(root)) {
            Some(it) if it.passing != Passing::Shared || !it.is_named => {
                self.evaluate(value, clone)
            }
            // The variable ends with the function, but what it refers to does not.
            Some(_) if matches!(place, Expr::Path(_)) => {
                self.evaluate(&parse_quote!(*#place), borrow)
            }
            _ => self.evaluate(place, borrow),
        }
    }

    /// Passes a reference to `value` to the library's `function`, with the pattern arguments that
    /// it reads taken apart.
    fn evaluate(&self, value: &Expr, function: &str) -> TokenStream {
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
        let (private, span) = (private_at(&self.attr.library, value.span()), ours(value.span()));
        let function = syn::Ident::new(function, span);
        let evaluate = quote_spanned!(span=> #private::#function(&(#value)));
        quote!({ #(#bindings)* #evaluate })
    }
}

/// The expression without a leading `&`, or the invisible group of a `macro_rules!` fragment.
fn without_reference(value: &Expr) -> &Expr {
    match value {
        Expr::Group(it) => without_reference(&it.expr),
        Expr::Reference(it) => without_reference(&it.expr),
        _ => value,
    }
}

/// The variable or static at the root of a place such as `self.budgets[0]`.
fn place_root(value: &Expr) -> Option<&Path> {
    match value {
        Expr::Path(it) => Some(&it.path),
        Expr::Field(it) => place_root(&it.base),
        Expr::Index(it) => place_root(&it.expr),
        Expr::Group(it) => place_root(&it.expr),
        Expr::Unary(it) => place_root(&it.expr),
        _ => None,
    }
}

/// The local that holds the function which clones `argument`, under [`Cloning::Probed`].
pub(crate) fn cloner(argument: &Argument) -> syn::Ident {
    quote::format_ident!("__clone_{}", argument.name, span = Span::mixed_site())
}
