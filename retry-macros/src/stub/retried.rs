//! Writes the stub's impl of the trait, on the same expansion as annotated functions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ReceiverKind;

use super::annotated_trait::Trait;
use super::method::{Method, Role};
use crate::expand::{self, Cloning, Plan, cloner};
use crate::function::{Function, Passing, Shape};
use crate::library::private;
use crate::tokens::local;

impl Trait<'_> {
    pub(super) fn retried(&self) -> TokenStream {
        let mut bounds = Vec::new();
        for method in &self.methods {
            let (kind, send) =
                (method.sig.receiver().map(|it| &it.kind), Self::promises_send(method));
            match kind {
                Some(ReceiverKind::Reference(_, _, None)) if send => {
                    bounds.push(quote!(::core::marker::Sync));
                }
                Some(_) if send => bounds.push(quote!(::core::marker::Send)),
                _ => {}
            }
            if matches!(kind, Some(ReceiverKind::Value)) && method.role == Role::Annotated {
                bounds.push(quote!(::core::clone::Clone));
            }
        }
        let stub = &self.stub;
        let methods = self.methods.iter().filter_map(|method| self.method(method));
        self.implement(&quote!(#stub<__Inner>), &bounds, methods)
    }

    fn method(&self, method: &Method) -> Option<TokenStream> {
        let (private, stub, index) = (private(self.library), &self.stub, method.index);
        let receiver = method.sig.receiver();
        let this = receiver.map(|it| it.self_token);
        let (inner, held) = match receiver.map(|it| &it.kind) {
            Some(ReceiverKind::Reference(_, _, None)) => (quote!(&#this.inner), quote!()),
            Some(ReceiverKind::Reference(..)) => (quote!(&mut #this.inner), quote!(.clone())),
            _ => (quote!(#this.inner), quote!(.clone())),
        };
        if !matches!(method.role, Role::Annotated | Role::Optional) {
            return self.forwarded(method, &inner);
        }

        let wait = (method.shape() != Shape::Blocking).then(|| quote!(.await));
        let call = self.forward(method, &inner);
        let once = quote!(#call #wait);
        let output = Shape::of(&method.sig).1;
        let probe = quote!(<#private::Probe<#output>>::NEW.if_result());
        let item = method.item(&match method.role {
            Role::Optional => quote!({ let output = #once; #probe.wrap(output) }),
            _ => once.clone(),
        });
        let function = Function::new(&item, &method.attr).ok()?;
        let constant = method.constant();
        let mut plan = Plan::new(&method.attr, &function);
        plan.annotation = quote!(<#stub<()>>::#constant.__annotation());
        if this.is_some() {
            plan.options = if let Some(own) = plan.evaluate_options() {
                quote!(#this.options.under(#index, #own))
            } else {
                quote!(#this.options.get(#index) #held)
            };
        }

        let (cfgs, sig) = (&method.cfgs, &method.sig);
        let pin = quote!(#private::Box::pin);
        if method.role == Role::Annotated {
            // A renamed `self` is renamed only in the body.
            plan.sole_future = held.is_empty().then_some(call);
            let call = plan.call();
            return Some(match method.shape() {
                Shape::Boxed => quote!(#(#cfgs)* #sig { #pin(#call) }),
                _ => expand::function(&plan),
            });
        }

        plan.cloning = Cloning::Probed;
        plan.returns = quote!(#probe.returns());
        let owned = function.arguments.iter().filter(|it| it.passing == Passing::Cloned);
        let probes = owned.map(|argument| {
            let (name, cfgs, cloner) = (&argument.name, argument.cfgs(), cloner(argument));
            quote! {
                #(#cfgs)*
                let #private::Some(#cloner) = #private::Probe::of(&#name).if_clone().cloner() else { break 'retried };
            }
        });
        let (call, result) = (plan.call(), local("__result"));
        let body = quote!({
            'retried: {
                if !#probe.holds() || #this.options.get(#index).is_none() { break 'retried }
                #(#probes)*
                let #result = #call #wait;
                return #probe.unwrap(#result);
            }
            #once
        });
        Some(if method.shape() == Shape::Boxed {
            quote!(#(#cfgs)* #sig { #pin(async move #body) })
        } else {
            let sig = item.sig.to_token_stream();
            quote!(#(#cfgs)* #sig #body)
        })
    }
}
