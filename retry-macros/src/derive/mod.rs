//! `#[derive(Failure)]`.

mod attr;
mod case;
mod derived;
mod facts;
mod methods;
mod names;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Path, Result, parse_quote};

use crate::library::private;
use attr::Attr;
use case::Case;
use derived::Derived;

pub(crate) fn expand(input: &DeriveInput) -> TokenStream {
    let mut library: Path = parse_quote!(::method_retry);
    let mut derive = || -> Result<TokenStream> {
        let attr = Attr::parse(&input.attrs)?;
        if let Some(path) = &attr.library {
            library = path.clone();
        }
        let cases = Case::all(input, &attr)?;
        let derived = Derived { input, cases, library: &library };
        let (failure, names, registration) =
            (derived.failure(), derived.names(), derived.registration());
        Ok(quote!(const _: () = { #failure #names #registration };))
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
