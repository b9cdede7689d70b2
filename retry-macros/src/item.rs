//! Sends the annotated item down its pipeline. After a mistake the item is still emitted, so that
//! one mistake gives one error.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Token, Visibility};

use crate::attr::{Attr, EXPANDS_LAST};
use crate::expand::{self, Plan};
use crate::function::{Function, FunctionItem};
use crate::{check, stub};

/// Attributes that are not macros, and so need not expand before ours.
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

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let Ok((attributes, kind, rest)) = split.parse2(item.clone()) else {
        return item;
    };
    if let Some(second) = attributes.iter().find(|it| is_ours(it)) {
        let error = given_twice(second).into_compile_error();
        let others = attributes.iter().filter(|it| !is_ours(it));
        let expanded = expand(arguments, quote!(#(#others)* #rest));
        return quote!(#error #expanded);
    }

    let (attr, mistake) = Attr::parse(arguments.clone());
    let goes_first = |attribute: &Attribute| match kind {
        Kind::Trait => is_named(attribute, "async_trait"),
        _ => (attribute.path().segments.first())
            .is_some_and(|it| !INERT.iter().any(|name| it.ident == name)),
    };
    if !attr.expands_last && attributes.iter().any(goes_first) {
        // The macros below ours expect the item as it was written.
        let (library, last) = (&attr.library, syn::Ident::new(EXPANDS_LAST, Span::call_site()));
        return quote!(#(#attributes)* #[#library::method_retry(#last, #arguments)] #rest);
    }

    let expanded = match kind {
        Kind::Trait => syn::parse2(item.clone()).map(|item| stub::expand(&attr, mistake, item)),
        Kind::Function => syn::parse2(item.clone()).map(|item| function(attr, mistake, &item)),
        Kind::Other => Err(Error::new(
            Span::call_site(),
            "`#[method_retry]` goes on a function or a trait: \
             in an `impl` block, put it on each method",
        )),
    };
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn function(attr: Attr, mistake: Option<Error>, item: &FunctionItem) -> TokenStream {
    let function = match Function::new(item, &attr) {
        Ok(function) => function,
        Err(error) => {
            let error = error.into_compile_error();
            return quote!(#error #item);
        }
    };
    match mistake.map_or_else(|| check::function(&attr, &function, Span::call_site()), Err) {
        Ok(()) => expand::function(&Plan::new(&attr, &function)),
        Err(error) => {
            let error = error.into_compile_error();
            let mut attr = attr.into_fallback();
            attr.attempt.take_if(|name| function.has_argument(name));
            let function = expand::function(&Plan::fallback(&attr, &function));
            quote!(#error #function)
        }
    }
}

enum Kind {
    Function,
    Trait,
    Other,
}

/// Takes the attributes off an item, and tells what it is.
fn split(input: ParseStream<'_>) -> syn::Result<(Vec<Attribute>, Kind, TokenStream)> {
    let attributes = input.call(Attribute::parse_outer)?;
    let ahead = input.fork();
    ahead.parse::<Visibility>()?;
    ahead.parse::<Option<Token![const]>>()?;
    ahead.parse::<Option<Token![async]>>()?;
    ahead.parse::<Option<Token![unsafe]>>()?;
    ahead.parse::<Option<syn::Abi>>()?;
    let kind = if ahead.peek(Token![fn]) {
        Kind::Function
    } else if ahead.peek(Token![trait]) {
        Kind::Trait
    } else {
        Kind::Other
    };
    Ok((attributes, kind, input.parse()?))
}

pub(crate) fn given_twice(second: &Attribute) -> Error {
    Error::new_spanned(second, "`#[method_retry]` is given twice: put all the keys in one")
}

pub(crate) fn is_ours(attribute: &Attribute) -> bool {
    is_named(attribute, "method_retry")
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    (attribute.path().segments.last()).is_some_and(|segment| segment.ident == name)
}
