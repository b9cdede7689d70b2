//! Writes the closure through which the driver runs the code in the attribute's keys.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::attempts::holder;
use super::{Plan, private_at};
use crate::attr::Code;
use crate::function::{Argument, Passing, Shape, rename_self};
use crate::tokens::{local, ours};

impl Plan<'_> {
    /// The statements that copy the owned arguments which the closure reads, and the closure.
    pub(super) fn answers(&self) -> (TokenStream, TokenStream) {
        let private = self.private();
        let mut arms = self.arms();
        let name_checks = self.name_checks();
        if arms.is_empty() {
            return (quote!(), quote!({ #name_checks }));
        }
        if self.function.arguments.iter().any(Argument::is_renamed_self) {
            arms = rename_self(arms);
        }

        let (mut copies, mut bindings) = (TokenStream::new(), TokenStream::new());
        for argument in self.function.arguments.iter().filter(|it| it.is_used_in(&arms)) {
            let (source, pattern, holder) = (&argument.local, &argument.pattern, holder(argument));
            let value = match argument.passing {
                Passing::Shared if argument.is_named => continue,
                Passing::Shared | Passing::Ignored => quote!(#source),
                Passing::Cloned if self.function.lends(argument) => {
                    self.clone_of(argument, &quote!(*#holder))
                }
                Passing::Cloned => {
                    let copy = format_ident!("__copy_{}", argument.name, span = Span::mixed_site());
                    let cloned = self.clone_of(argument, source);
                    copies.extend(quote!(let #copy = #cloned;));
                    self.clone_of(argument, &copy)
                }
                Passing::InPlace | Passing::Outside => continue,
                Passing::Mutable | Passing::Pinned => quote!(&**#holder),
                Passing::OptionalMutable => quote!(#holder.as_deref()),
            };
            let cfgs = argument.cfgs();
            bindings.extend(
                quote!(#(#cfgs)* #[allow(unused_mut, unused_variables)] let #pattern = #value;),
            );
        }

        let [question, body] = ["__question", "__body"].map(local);
        let lent = self.lent().map(|it| it.is_used_in(&arms).then(|| holder(it)));
        let lent = lent.map(|holder| holder.map_or(quote!(_), ToTokens::into_token_stream));
        // A success must not pay for copies that only a failure needs.
        let clones = (self.function.arguments.iter())
            .any(|it| it.passing == Passing::Cloned && it.is_used_in(&arms));
        let shortcut = (clones && self.attr.retry_while.is_none()).then(
            || quote!(if let #private::Question::Ok(_) = #question { return #private::None; }),
        );
        let closure = quote!({
            #name_checks
            #body.answers(move |#question, (#(#lent,)*)| {
                #shortcut
                #bindings
                match #question { #arms _ => #private::None }
            })
        });
        (copies, closure)
    }

    fn arms(&self) -> TokenStream {
        let attr = self.attr;
        let private = self.private();
        let [subject, slot, returns] = ["__subject", "__slot", "__returns"].map(local);
        let mut arms = self.pattern_arms();
        let mut answer =
            |code: &Option<Code>, variant: TokenStream, helper: &str, values: TokenStream| {
                if let Some(Code { value, .. }) = code {
                    let span = ours(value.span());
                    let (helpers, helper) =
                        (private_at(&attr.library, span), syn::Ident::new(helper, span));
                    let call = quote_spanned!(span=> #helpers::#helper(#values, #value));
                    arms.extend(quote!(#private::Question::#variant(#values) => #call,));
                }
            };
        answer(&attr.retry_while, quote!(Ok), "retry_while", quote!(#subject));
        answer(&attr.retry_if, quote!(Filter), "retry_if", quote!(#subject));
        answer(&attr.on_retry, quote!(Retrying), "on_retry", quote!(#subject));
        answer(&attr.map_aborted, quote!(Aborted), "map_aborted", quote!(#subject, #slot));

        let timeout = attr.timeout().filter(|_| self.function.shape != Shape::Blocking);
        let cause = (timeout.map(|it| it.span)).or(attr.options.as_ref().map(|it| it.key));
        let convert = match cause {
            _ if attr.map_aborted.is_some() => return arms,
            Some(key) => {
                let helpers = private_at(&attr.library, key);
                let [subject, slot] =
                    [&subject, &slot].map(|it| syn::Ident::new(&it.to_string(), ours(key)));
                quote_spanned!(ours(key)=> #helpers::from_aborted(#subject, #slot))
            }
            None if self.may_abort => quote! {
                #private::map_aborted(#subject, #slot, #returns.error().__from_aborted()?)
            },
            None => return arms,
        };
        arms.extend(quote!(#private::Question::Aborted(#subject, #slot) => #convert,));
        arms
    }
}
