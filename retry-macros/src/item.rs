//! Tells what kind of item the attribute is on, and expands it. After a mistake the item is still
//! emitted, so that one mistake gives one error.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Token, Visibility};

use crate::attr::Attr;
use crate::attributes::{expanding_last, given_twice, is_ours, may_be_macro};
use crate::expand::{self, Plan};
use crate::function::{Function, FunctionItem};
use crate::{check, impl_block, stub};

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
    let refuse = |message| Err(Error::new(Span::call_site(), message));
    let expanded = match kind {
        // The macros below ours expect the function as it was written, so they go first.
        Kind::Function if !attr.expands_last && attributes.iter().any(may_be_macro) => {
            let ours = expanding_last(&attr, &arguments);
            Ok(quote!(#(#attributes)* #ours #rest))
        }
        Kind::Function => syn::parse2(item.clone()).map(|item| function(attr, mistake, &item)),
        Kind::Trait => {
            syn::parse2(item.clone()).map(|item| stub::expand(&attr, &arguments, mistake, item))
        }
        Kind::Impl => {
            syn::parse2(item.clone()).map(|item| impl_block::expand(&attr, mistake, item))
        }
        Kind::MockModule => refuse(
            "`#[automock]` has copied this attribute into its mock: \
             write `#[method_retry]` on the trait or `impl` block, above `#[automock]`",
        ),
        Kind::Other => refuse(
            "`#[method_retry]` goes on a function or a trait: \
             in an `impl` block, put it on each method",
        ),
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
    Impl,
    /// One of the modules that mockall writes, whose names start with `__`.
    MockModule,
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
    } else if ahead.peek(Token![impl]) {
        Kind::Impl
    } else if ahead.parse::<syn::ItemMod>().is_ok_and(|it| it.ident.to_string().starts_with("__")) {
        Kind::MockModule
    } else {
        Kind::Other
    };
    Ok((attributes, kind, input.parse()?))
}
