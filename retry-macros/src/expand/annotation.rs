//! Writes the constant part of the attribute, and its compile-time validation.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Lit};

use super::{private, private_at};
use crate::attr::{Attr, Entry, Matcher, Setting, Unit, Value};
use crate::tokens::{local, ours};

/// Where an annotation is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    Function,
    /// A stub's constant. If that cannot name the error type, it cannot name the variants either;
    /// then the call must not, or an engine and its worker would each leave them to the other.
    Stub {
        names_error: bool,
    },
}

/// A block that gives the `&'static Annotation` of the function `name`.
pub(crate) fn annotation(attr: &Attr, name: &str, home: Home) -> TokenStream {
    let private = private(&attr.library);
    let fields = attr.settings.iter().map(|setting| field(attr, setting));
    let entries = attr.do_not_retry.iter().map(|it| entry(it, home));
    let keys = [
        (attr.options.is_some(), quote!(OPTIONS)),
        (attr.retry_if.is_some(), quote!(RETRY_IF)),
        (attr.retry_while.is_some(), quote!(RETRY_WHILE)),
        (attr.on_retry.is_some(), quote!(ON_RETRY)),
        (attr.attempt.is_some(), quote!(ATTEMPT)),
        (home != Home::Function && attr.options.is_none(), quote!(CHECKED_BY_STUB)),
    ];
    let keys = keys.into_iter().filter_map(|(given, key)| given.then_some(key));

    let fault = local("__fault");
    let blame = attr.settings.iter().map(|setting| {
        let private = private_at(&attr.library, setting.span);
        let span = ours(setting.span);
        let field = Ident::new(setting.field.variant, span);
        quote_spanned!(span=> #private::blame(#fault, #private::Field::#field);)
    });
    let validation = (!attr.settings.is_empty())
        .then(|| quote!(const _: () = { let #fault = __METHOD_RETRY.fault(); #(#blame)* };));
    quote!({
        const __METHOD_RETRY: #private::Annotation = #private::Annotation::new(
            #private::concat!(#private::module_path!(), "::", #name),
            #private::Fields { #(#fields,)* ..#private::Fields::UNSET },
            &[#(#private::Entry::#entries),*],
            0 #(| #private::Annotation::#keys)*,
        );
        #validation
        &__METHOD_RETRY
    })
}

fn field(attr: &Attr, setting: &Setting) -> TokenStream {
    let (written, span) = (&setting.value, ours(setting.value.span()));
    let private = private_at(&attr.library, written.span());
    let number = match written {
        // Left alone, a large whole number would overflow the `i32` that a cast infers.
        Expr::Lit(it) => match &it.lit {
            Lit::Int(whole) => whole.base10_parse().ok().filter(|it: &f64| it.is_finite()),
            _ => None,
        },
        _ => None,
    };
    let number = number.map_or_else(
        || quote_spanned!(span=> (#written) as #private::f64),
        |number| Literal::f64_suffixed(number).into_token_stream(),
    );
    let mut value = match (setting.field.value, setting.unit) {
        (Value::Factor, _) => number,
        (_, Unit::Seconds) => quote_spanned!(span=> #private::seconds(#number)),
        (_, Unit::Millis) => quote_spanned!(span=> #private::millis(#number)),
        (_, Unit::Plain) => written.to_token_stream(),
    };
    // Braces, unlike a call, make a wrong type an error in the value alone.
    for _ in 0..=usize::from(setting.field.is_limit) {
        value = quote!(#private::Some { 0: #value });
    }
    let name = Ident::new(setting.field.name, Span::call_site());
    quote!(#name: #value)
}

fn entry(entry: &Entry, home: Home) -> TokenStream {
    let source = (entry.source.to_string()).replace(" :: ", "::").replace(" ..= ", "..=");
    match &entry.matcher {
        Matcher::Name(name) => quote!(Name(#name)),
        Matcher::Pattern(pattern)
            if pattern.variant.is_some() && home != (Home::Stub { names_error: false }) =>
        {
            let variant = pattern.variant.iter().map(ToString::to_string);
            quote!(Variant(#source, #(#variant)*))
        }
        Matcher::Pattern(_) | Matcher::Type(_) => quote!(Pattern(#source)),
    }
}
