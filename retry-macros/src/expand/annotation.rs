//! Writes the constant part of the attribute, and its compile-time validation.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Lit, Signature};

use super::error_type::error_type;
use crate::attr::{Attr, Code, Entry, Matcher, Setting, Unit, Value};
use crate::function::Shape;
use crate::library::{private, private_at};
use crate::tokens::{local, ours};

/// A block that gives the `&'static Annotation` of the function `sig`. `name` is an expression for
/// its name, unless the attribute gives one.
///
/// A stub's constant may be unable to name the error type, and so its variants. Then the call must
/// not `name_variants` either, or an engine and its worker would each leave them to the other.
pub(crate) fn annotation(
    attr: &Attr,
    name: &TokenStream,
    sig: &Signature,
    shape: Shape,
    name_variants: bool,
) -> TokenStream {
    let private = private(&attr.library);
    let fields = attr.settings.iter().map(|setting| field(attr, setting));
    let entries =
        attr.entries().enumerate().map(|(index, it)| entry(&private, index, it, name_variants));
    let entries: Vec<_> = entries.collect();
    let (do_not_retry, retry_only) = entries.split_at(attr.do_not_retry.len());
    let retry_only =
        attr.retry_only.as_ref().map(|_| quote!(retry_only: #private::Some(&[#(#retry_only),*]),));
    let flags = [
        (attr.options.is_some(), quote!(options)),
        (attr.retry_if.is_some(), quote!(retry_if)),
        (attr.classify.is_some(), quote!(classify)),
        (attr.retry_while.is_some(), quote!(retry_while)),
        (attr.on_retry.is_some(), quote!(on_retry)),
        (attr.key("budget").is_some(), quote!(budget)),
        (attr.hedge.is_some(), quote!(hedge)),
        (attr.attempt.is_some(), quote!(attempt)),
        (shape == Shape::Blocking, quote!(blocking)),
    ];
    let flags = flags.into_iter().filter_map(|(given, flag)| given.then_some(flag));

    let fault = local("__fault");
    let blame = attr.settings.iter().map(|setting| {
        let private = private_at(&attr.library, setting.span);
        let span = ours(setting.span);
        let field = Ident::new(setting.field.variant, span);
        quote_spanned!(span=> #private::blame(#fault, #private::PolicyField::#field);)
    });
    let (above_preset, blame_preset) = attr
        .preset
        .as_ref()
        .map(|Code { key, value }| {
            let private = private_at(&attr.library, *key);
            (quote!(.above(#value)), quote_spanned!(ours(*key)=> #private::blame_preset(#fault);))
        })
        .unzip();
    let validation = (!attr.settings.is_empty() || attr.preset.is_some()).then(
        || quote!(const _: () = { let #fault = __METHOD_RETRY.fault(); #(#blame)* #blame_preset };),
    );
    let name = attr.name.as_ref().map_or_else(|| name.clone(), ToTokens::to_token_stream);
    let error_type = error_type(attr, sig);
    quote!({
        const __METHOD_RETRY: #private::Keys = #private::Keys {
            fields: #private::Fields { #(#fields,)* ..#private::Fields::UNSET },
            do_not_retry: &[#(#do_not_retry),*],
            #retry_only
            #(#flags: true,)*
            ..#private::Keys::NONE
        } #above_preset;
        #validation
        fn __name() -> &'static #private::str { #name }
        #private::annotation!(__name, &__METHOD_RETRY, #error_type)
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

fn entry(private: &TokenStream, index: usize, entry: &Entry, name_variants: bool) -> TokenStream {
    let source = (entry.source.to_string()).replace(" :: ", "::").replace(" ..= ", "..=");
    let variant = match &entry.matcher {
        Matcher::Name(name) => return quote!(#private::Entry::Name(#name)),
        Matcher::Pattern(pattern) => pattern.variant.as_ref().filter(|_| name_variants),
        Matcher::Type(_) => None,
    };
    let variant = variant.map_or(quote!(None), |variant| quote!(Some(#variant)));
    quote!(#private::Entry::Pattern { index: #index, source: #source, variant: #private::#variant })
}
