//! The path by which generated code reaches the library.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Path;

use crate::tokens::rewrite;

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
