//! Recognises the attributes on an item. A macro sees only their names, not what they resolve to.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Error, Ident, Result};

use crate::attr::{Attr, EXPANDS_LAST};

/// Attributes that are built into the compiler or its tools, and leave the item as it is.
const INERT: &[&str] = &[
    "allow",
    "cfg",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "rustfmt",
    "track_caller",
    "warn",
];

pub(crate) fn may_be_macro(attribute: &Attribute) -> bool {
    (attribute.path().segments.first()).is_some_and(|it| !INERT.iter().any(|name| it.ident == name))
}

pub(crate) fn is_named(attribute: &Attribute, name: &str) -> bool {
    (attribute.path().segments.last()).is_some_and(|segment| segment.ident == name)
}

pub(crate) fn is_ours(attribute: &Attribute) -> bool {
    is_named(attribute, "method_retry")
}

/// Our attribute again, to write below other macros. It is marked, so that it moves only once.
pub(crate) fn expanding_last(attr: &Attr, arguments: &TokenStream) -> TokenStream {
    let (library, mark) = (&attr.library, Ident::new(EXPANDS_LAST, Span::call_site()));
    quote!(#[#library::method_retry(#mark, #arguments)])
}

pub(crate) fn given_twice(second: &Attribute) -> Error {
    Error::new_spanned(second, "`#[method_retry]` is given twice: put all the keys in one")
}

/// An attempt runs in a closure, and stable Rust cannot pass a caller's location into one.
pub(crate) fn refuse_track_caller(attributes: &[Attribute]) -> Result<()> {
    let message = "`#[track_caller]` cannot reach a retried body: remove it, \
                   or put it on a wrapper that passes `Location::caller()` as an argument";
    let found = attributes.iter().find(|it| it.path().is_ident("track_caller"));
    found.map_or(Ok(()), |attribute| Err(Error::new_spanned(attribute, message)))
}
