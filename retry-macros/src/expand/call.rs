//! Writes the call: the annotation, the attempts and the keys, handed to a driver.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Visibility, parse_quote};

use super::plan::Plan;
use crate::function::{Argument, Shape, holds_borrowed_error};
use crate::tokens::local;

impl Plan<'_> {
    /// A block that gives the call's future, or runs it if it is blocking.
    pub(crate) fn call(&self) -> TokenStream {
        let Self { annotation, options, returns: returns_value, .. } = self;
        let private = self.private();
        let [returns, slot, body, keys] = ["__returns", "__options", "__body", "__keys"].map(local);
        let receiver = (self.function.arguments.iter())
            .filter(|it| it.is_renamed_self())
            .map(|Argument { name, local, .. }| quote!(let #local = #name;));
        let (attempts, name_checks) = (self.attempts(), self.name_checks());
        let options = match self.evaluate_budget() {
            Some(budget) => quote!(#private::WithBudget(#options, #budget)),
            None => options.clone(),
        };
        let (hedge, hedge_value) = (local("__hedge"), self.evaluate_hedge());
        let hedge_statement = hedge_value.map(|value| quote!(let #hedge = #value;));
        let (copies, [key_closures, retry_while]) = self.keys();
        let not_ready = local("__retry_while");
        let is_borrowed = holds_borrowed_error(&self.function.output);
        let inspect = if is_borrowed { quote!(inspect_borrowed) } else { quote!(inspect) };
        let run = if self.function.shape == Shape::Blocking {
            quote!(block(&#slot))
        } else {
            let value_slot = if self.attr.retry_while.is_some() {
                quote!(#returns.value().if_send().slot())
            } else {
                quote!(#private::PhantomData::<()>)
            };
            let sleep = match self.preset_timeout() {
                Some(timeout) => quote!(#timeout::sleeper()),
                None if self.attr.timeout().is_some() => {
                    quote!(#private::PhantomData::<#private::InlineSleep>)
                }
                None => quote!(#private::PhantomData::<()>),
            };
            let arguments = quote! {
                #slot, #value_slot, #returns.error().if_send().slot(), #sleep
            };
            if hedge_statement.is_some() {
                quote!(hedged_future(#hedge, #arguments))
            } else {
                quote!(future(#arguments))
            }
        };
        let timer_check =
            (self.function.shape != Shape::Blocking).then(|| quote!(#private::require_timer!();));
        quote!({
            #timer_check
            struct __Annotated;
            impl #private::Annotated for __Annotated {
                const ANNOTATION: &'static #private::Annotation = #annotation;
            }
            let #returns = #returns_value;
            let #slot = #options;
            #hedge_statement
            #name_checks
            #(#receiver)*
            #copies
            let #body = #attempts;
            let #keys = #key_closures;
            let #not_ready = #retry_while;
            #body.function(__Annotated, #returns.error().#inspect().way(), #keys, #not_ready).#run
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
