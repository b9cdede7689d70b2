//! The attribute and the derive of `method-retry`. Depend on that crate instead.

#![forbid(unsafe_code)]

mod attr;
mod check;
mod derive;
mod expand;
mod function;
mod item;
mod stub;
mod tokens;

use proc_macro::TokenStream;

/// Gives a function its retry policy, or a trait its stub.
#[proc_macro_attribute]
pub fn method_retry(arguments: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(arguments.into(), item.into()).into()
}

/// Implements `Failure`, naming each variant, or the struct, after itself.
#[proc_macro_derive(Failure, attributes(failure))]
pub fn derive_failure(item: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(item)).into()
}
