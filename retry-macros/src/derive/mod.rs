//! `#[derive(Failure)]`.

mod attr;
mod case;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Path, Result, parse_quote};

use crate::expand::{private, private_at};
use crate::syntax::parameter_in_type;
use crate::tokens::{hash, local, ours};
use attr::Attr;
use case::Case;

pub(crate) fn expand(input: &DeriveInput) -> TokenStream {
    let mut library: Path = parse_quote!(::method_retry);
    let mut derive = || -> Result<TokenStream> {
        let attr = Attr::parse(&input.attrs)?;
        if let Some(path) = &attr.library {
            library = path.clone();
        }
        let cases = Case::all(input, &attr)?;
        let failure = failure(input, &cases, &library);
        let names = names(input, &cases, &library);
        Ok(quote!(const _: () = { #failure #names };))
    };
    derive().unwrap_or_else(|error| {
        // The trait is still implemented, so that its users report nothing more.
        let (error, ident) = (error.into_compile_error(), &input.ident);
        let private = private(&library);
        let (generics, arguments, bounds) = input.generics.split_for_impl();
        quote! {
            #error
            impl #generics #library::Failure for #ident #arguments #bounds {
                fn failure_type(&self) -> &#private::str { "" }
            }
        }
    })
}

fn failure(input: &DeriveInput, cases: &[Case<'_>], library: &Path) -> TokenStream {
    let private = private(library);
    let field = local("__field");
    // Each method matches on the case, and a transparent case asks its field.
    let body = |method: TokenStream, own: &dyn Fn(&Case<'_>) -> (TokenStream, TokenStream)| {
        let arms = cases.iter().map(|case| {
            let (binding, value) = match &case.transparent {
                Some((member, ty)) => {
                    let inner = quote_spanned!(ours(ty.span())=> __field.__as_failure());
                    (quote!(#member: ref #field,), quote!(#library::Failure::#method(#inner)))
                }
                None => own(case),
            };
            let path = &case.path;
            quote!(#path { #binding .. } => #value)
        });
        quote!({ match *self { #(#arms,)* } })
    };
    let constant = |value: &dyn quote::ToTokens| (quote!(), quote!(#value));
    let failure_type = body(quote!(failure_type), &|case| constant(&case.name));
    let is_non_retryable = body(quote!(is_non_retryable), &|case| constant(&case.non_retryable));
    let is_cancelled = body(quote!(is_cancelled), &|case| constant(&case.cancelled));
    let details = body(quote!(details), &|_| constant(&quote!(#private::None)));
    let retry_after = body(quote!(retry_after), &|case| match &case.retry_after {
        Some((member, ty)) => {
            let private = private_at(library, ty.span());
            (
                quote!(#member: ref #field,),
                quote_spanned!(ours(ty.span())=> #private::hint(__field)),
            )
        }
        None => constant(&quote!(#private::None)),
    });

    // A name stands for a variant only if no other case can have it too.
    let is_open = cases.iter().any(|case| case.transparent.is_some());
    let variants = (cases.iter())
        .filter(|case| !is_open && cases.iter().filter(|it| it.name == case.name).count() == 1)
        .map(|Case { ident, name, .. }| {
            let ident = ident.to_string();
            quote!(#ident => #private::Some(#name))
        });

    let ident = &input.ident;
    let is_generic = !input.generics.params.is_empty();
    let as_error = (!is_generic).then(|| {
        quote! {
            fn as_error(&self) -> #private::Option<&(dyn #private::Error + 'static)> {
                #private::probe_value(self).__as_error(self)
            }
        }
    });
    let registration = (!is_generic).then(|| quote!(#library::register_failure!(#ident);));
    let import = is_open.then(|| quote!(use #private::AsFailure as _;));
    let generics = with_transparent_bounds(input, cases, library);
    let (generics, arguments, bounds) = generics.split_for_impl();
    quote! {
        #import
        #[automatically_derived]
        #[allow(deprecated)]
        impl #generics #library::Failure for #ident #arguments #bounds {
            fn failure_type(&self) -> &#private::str #failure_type
            fn is_non_retryable(&self) -> #private::bool #is_non_retryable
            fn is_cancelled(&self) -> #private::bool #is_cancelled
            fn retry_after(&self) -> #private::Option<#private::Duration> #retry_after
            fn details(&self) -> #private::Option<&#private::str> #details
            #as_error
            fn __variant_name(#field: &#private::str) -> #private::Option<&'static #private::str> {
                match #field { #(#variants,)* _ => #private::None }
            }
        }
        #registration
    }
}

fn with_transparent_bounds(
    input: &DeriveInput,
    cases: &[Case<'_>],
    library: &Path,
) -> syn::Generics {
    let mut generics = input.generics.clone();
    let parameters: Vec<_> = input.generics.type_params().map(|it| it.ident.clone()).collect();
    for (_, ty) in cases.iter().filter_map(|case| case.transparent.as_ref()) {
        if parameter_in_type(ty, &parameters).is_some() {
            (generics.make_where_clause().predicates).push(parse_quote!(#ty: #library::Failure));
        }
    }
    generics
}

/// The impls against which the attribute checks listed names. A transparent case may have any.
fn names(input: &DeriveInput, cases: &[Case<'_>], library: &Path) -> Option<TokenStream> {
    if cases.iter().any(|case| case.transparent.is_some()) {
        return None;
    }
    let (private, ident) = (private(library), &input.ident);
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let hashes: std::collections::BTreeSet<_> = cases.iter().map(|case| hash(&case.name)).collect();
    let hashes = hashes.into_iter();
    Some(quote! {
        impl #generics #private::KnownNames for #ident #arguments #bounds {}
        #(impl #generics #private::Name<#hashes> for #ident #arguments #bounds {})*
    })
}
