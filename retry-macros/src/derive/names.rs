//! Writes what is known of a derived failure's names without a value of it.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::case::Case;
use super::derived::Derived;
use crate::attr::without_modules;
use crate::syntax::last_segment;
use crate::tokens::{hash, local};

impl Derived<'_> {
    /// The impls against which the attribute checks listed names. A cause may have any name.
    pub(super) fn names(&self) -> Option<TokenStream> {
        // The one name of an `Aborted` that reaches a list, `TimedOut`, is always allowed.
        let has_named_cause = |case: &Case<'_>| {
            let is_aborted = |ty| last_segment(ty).is_some_and(|it| it.ident == "Aborted");
            !case.retryable && case.cause.as_ref().is_some_and(|(_, ty)| !is_aborted(ty))
        };
        if self.cases.iter().any(|case| case.transparent.is_some() || has_named_cause(case)) {
            return None;
        }
        let (private, ident) = (self.private(), &self.input.ident);
        let (generics, arguments, bounds) = self.input.generics.split_for_impl();
        let names = self.cases.iter().flat_map(|case| [case.name.clone(), self.qualified(case)]);
        let names = names.chain([ident.unraw().to_string()]);
        let hashes =
            names.map(|name| hash(without_modules(&name))).collect::<BTreeSet<_>>().into_iter();
        let cases = self.cases.iter().map(|case| {
            let variant = self.variant_of(case).map_or(quote!(None), |it| quote!(Some(#it)));
            let name = &case.name;
            quote!((#name, #private::#variant))
        });
        let text = quote!(&'static #private::str);
        Some(quote! {
            impl #generics #private::KnownNames for #ident #arguments #bounds {
                const CASES: &'static [(#text, #private::Option<#text>)] = &[#(#cases),*];
            }
            #(impl #generics #private::HasName<#hashes> for #ident #arguments #bounds {})*
        })
    }

    /// The method `__variant_name`. A name stands for a variant only if no other case can have it.
    pub(super) fn variant_name(&self) -> TokenStream {
        let (private, variant) = (self.private(), local("__variant"));
        let is_open = self.cases.iter().any(|case| case.transparent.is_some());
        let is_unique = |name| self.cases.iter().filter(|it| it.name == name).count() == 1;
        let arms =
            self.cases.iter().filter(|case| !is_open && is_unique(&*case.name)).map(|case| {
                let (bare, qualified, name) =
                    (case.ident.to_string(), self.qualified(case), &case.name);
                let spellings = BTreeSet::from([bare, qualified]).into_iter();
                quote!(#(#spellings)|* => #private::Some(#name))
            });
        quote! {
            fn __variant_name(#variant: &#private::str) -> #private::Option<&'static #private::str> {
                match #variant { #(#arms,)* _ => #private::None }
            }
        }
    }

    /// `ApiError::Gone`, or for a struct its name.
    fn qualified(&self, case: &Case<'_>) -> String {
        let name = self.input.ident.unraw().to_string();
        self.variant_of(case).map_or(name.clone(), |variant| format!("{name}::{variant}"))
    }

    pub(super) fn variant_of(&self, case: &Case<'_>) -> Option<String> {
        matches!(self.input.data, syn::Data::Enum(_)).then(|| case.ident.unraw().to_string())
    }
}
