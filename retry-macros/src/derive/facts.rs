//! Writes what lets a policy follow a derived failure's causes, and find it among another's.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Type};

use super::case::Case;
use super::derived::Derived;
use crate::syntax::{borrows_trait_object, type_argument};
use crate::tokens::local;

impl Derived<'_> {
    /// The method `__facts`.
    pub(super) fn facts(&self) -> TokenStream {
        let (private, field) = (self.private(), local("__field"));
        let value = self.is_static().then(|| quote!(value: #private::Some(self),));
        let body = self.match_case(|case| {
            let own = if case.transparent.is_some() {
                quote!(<#private::Facts<'_> as ::core::default::Default>::default())
            } else {
                quote!(#private::Facts::of(self))
            };
            let (path, cause) = (self.path_of(case), case.transparent.as_ref().or(case.cause.as_ref()));
            let binding = cause.map(|(member, _)| quote!(#member: ref #field,));
            let cause = cause.map(|(_, ty)| self.view_of_field(ty)).into_iter();
            (quote!(#binding), quote!(#private::Facts { path: #private::Some(#path), #value #(cause: #cause,)* ..#own }))
        });
        quote!(fn __facts(&self) -> #private::Facts<'_> { #body })
    }

    /// An `Option` of the view of `__field`, which has type `ty`.
    fn view_of_field(&self, ty: &Type) -> TokenStream {
        let (private, field) = (self.private(), local("__field"));
        let probe = quote!(#private::Probe::of(#field));
        let inspect =
            if borrows_trait_object(ty) { quote!(inspect_borrowed) } else { quote!(inspect) };
        let downcastable = self
            .is_static_field(ty)
            .then(|| quote!(.with_error(#probe.if_error().as_error(#field))));
        // The warning for an unseen `anyhow::Error` shows only if it points outside the derive.
        let way = Ident::new("way", ty.span());
        let way = quote!(#[warn(deprecated)] #probe.#inspect().#way());
        let view = quote!(#private::view(#way, #field) #downcastable);
        if type_argument(ty, "Option").is_some() {
            quote!(#field.as_ref().map(|#field| #view))
        } else {
            quote!(#private::Some(#view))
        }
    }

    fn path_of(&self, case: &Case<'_>) -> TokenStream {
        let (private, name) = (self.private(), self.input.ident.unraw().to_string());
        let variant = self.variant_of(case).map_or(quote!(None), |variant| quote!(Some(#variant)));
        quote!(#private::TypePath {
            of_type: #private::concat!(#private::module_path!(), "::", #name),
            variant: #private::#variant,
        })
    }

    /// Adds the type to the registry, if it is not generic.
    pub(super) fn registration(&self) -> Option<TokenStream> {
        let (library, private, ident) = (self.library, self.private(), &self.input.ident);
        let (generics, arguments, bounds) = self.input.generics.split_for_impl();
        let marker = quote!(impl #generics #private::Derived for #ident #arguments #bounds {});
        if !self.input.generics.params.is_empty() {
            return self.is_static().then_some(marker);
        }
        let variants = self.cases.iter().filter(|case| case.transparent.is_none()).map(|case| {
            let (name, path) = (&case.name, self.path_of(case));
            let severity = match case {
                Case { cancelled: true, .. } => quote!(Cancelled),
                Case { non_retryable: true, .. } => quote!(NonRetryable),
                _ => quote!(Retryable),
            };
            let hiding = case.retryable.then(|| quote!(.hiding_causes()));
            quote!(#private::Carrier::new(#name, #private::Some(#path), #private::Severity::#severity) #hiding)
        });
        Some(quote! {
            #marker
            const __VARIANTS: &[#private::Carrier] = &[#(#variants),*];
            #library::register_failure!(@variants __VARIANTS, #ident);
        })
    }
}
