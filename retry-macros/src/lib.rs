//! The attribute and the derive of `method-retry`. Depend on that crate instead.

#![forbid(unsafe_code)]

mod attr;
mod attributes;
mod check;
mod derive;
mod expand;
mod function;
mod impl_block;
mod item;
mod library;
mod stub;
mod syntax;
mod tokens;

use proc_macro::TokenStream;

/// Write it as `#[method_retry(...)]`, through the `method-retry` crate.
#[proc_macro_attribute]
pub fn method_retry(arguments: TokenStream, item: TokenStream) -> TokenStream {
    item::expand(arguments.into(), item.into()).into()
}

/// Implements `Failure`, naming each variant, or the struct, after itself.
///
/// A field is a cause, whose flags, hint and names count too, if it has `#[source]` or `#[from]`,
/// is named `source`, or is under `#[error(transparent)]`.
///
/// | `#[failure(…)]` | Meaning |
/// |---|---|
/// | `non_retryable` | Never retried. It may also go on the enum. |
/// | `retryable` | Retried whatever it wraps, other than a cancellation. It may also go on the enum. |
/// | `cancelled` | A cancellation. It may also go on the enum. |
/// | `rename = "…"` | The failure type, in place of the name |
/// | `retry_after = field` | This `Duration` or `Option<Duration>` is the server's hint |
/// | `transparent` | The one field answers everything |
/// | `crate = path` | On the type: the path of `method_retry` |
#[proc_macro_derive(Failure, attributes(failure, source))]
pub fn derive_failure(item: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(item)).into()
}
