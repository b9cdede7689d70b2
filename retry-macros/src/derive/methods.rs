//! Writes the impl of `Failure`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, parse_quote};

use super::case::Case;
use super::derived::Derived;
use crate::library::private_at;
use crate::syntax::parameter_in_type;
use crate::tokens::{local, ours};

impl Derived<'_> {
    pub(super) fn failure(&self) -> TokenStream {
        let (library, private, ident) = (self.library, self.private(), &self.input.ident);
        let failure_type = self.constant(&quote!(failure_type), |case| case.name.clone());
        let is_non_retryable = self.constant(&quote!(is_non_retryable), |case| case.non_retryable);
        let can_be_overruled = self.constant(&quote!(can_be_overruled), |_| false);
        let is_cancelled = self.constant(&quote!(is_cancelled), |case| case.cancelled);
        let hides_causes = self.constant(&quote!(hides_causes), |case| case.retryable);
        let details = self.constant(&quote!(details), |_| quote!(#private::None));
        let retry_after = self.method(&quote!(retry_after), |case| match &case.retry_after {
            Some((member, ty)) => {
                let (private, field) = (private_at(library, ty.span()), local("__field"));
                (
                    quote!(#member: ref #field,),
                    quote_spanned!(ours(ty.span())=> #private::hint(__field)),
                )
            }
            None => (quote!(), quote!(#private::None)),
        });
        let (facts, variant_name) = (self.facts(), self.variant_name());
        let when_static = self.is_static().then(|| {
            quote! {
                fn as_error(&self) -> #private::Option<&(dyn #private::Error + 'static)> {
                    #private::Probe::of(self).if_error().as_error(self)
                }

                fn __park(self) -> #private::Option<#private::Parked<Self>> {
                    #private::Probe::of(&self).if_shareable().park(self)
                }
            }
        });
        let is_open = self.cases.iter().any(|case| case.transparent.is_some());
        let import = is_open.then(|| quote!(use #private::AsFailure as _;));
        let generics = self.with_transparent_bounds();
        let (generics, arguments, bounds) = generics.split_for_impl();
        quote! {
            #import
            #[automatically_derived]
            #[allow(deprecated)]
            impl #generics #library::Failure for #ident #arguments #bounds {
                fn failure_type(&self) -> &#private::str { #failure_type }
                fn is_non_retryable(&self) -> #private::bool { #is_non_retryable }
                fn can_be_overruled(&self) -> #private::bool { #can_be_overruled }
                fn is_cancelled(&self) -> #private::bool { #is_cancelled }
                fn hides_causes(&self) -> #private::bool { #hides_causes }
                fn retry_after(&self) -> #private::Option<#private::Duration> { #retry_after }
                fn details(&self) -> #private::Option<&#private::str> { #details }
                #when_static
                #facts
                #variant_name
            }
        }
    }

    /// The body of a method in which a transparent case asks its field, and the others use `own`.
    fn method(
        &self,
        name: &TokenStream,
        own: impl Fn(&Case<'_>) -> (TokenStream, TokenStream),
    ) -> TokenStream {
        let (library, field) = (self.library, local("__field"));
        self.match_case(|case| {
            let Some((member, ty)) = &case.transparent else { return own(case) };
            let inner = quote_spanned!(ours(ty.span())=> __field.__as_failure());
            (quote!(#member: ref #field,), quote!(#library::Failure::#name(#inner)))
        })
    }

    fn constant<T: ToTokens>(
        &self,
        name: &TokenStream,
        own: impl Fn(&Case<'_>) -> T,
    ) -> TokenStream {
        self.method(name, |case| (quote!(), own(case).into_token_stream()))
    }

    fn with_transparent_bounds(&self) -> Generics {
        let (library, mut generics) = (self.library, self.input.generics.clone());
        let parameters: Vec<_> = generics.type_params().map(|it| it.ident.clone()).collect();
        for (_, ty) in self.cases.iter().filter_map(|case| case.transparent.as_ref()) {
            if parameter_in_type(ty, &parameters).is_some() {
                generics.make_where_clause().predicates.push(parse_quote!(#ty: #library::Failure));
            }
        }
        generics
    }
}
