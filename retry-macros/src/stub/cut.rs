//! Writes how a method's constant classifies a cut attempt: it asks a function that has the
//! method's filters and no arguments.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::quote;
use syn::{Visibility, parse_quote};

use super::annotated_trait::Trait;
use super::method::Method;
use crate::attr::{Attr, Matcher};
use crate::expand::{self, Plan};
use crate::function::{Argument, Function, FunctionItem};
use crate::library::private;
use crate::tokens::mentions;

impl Trait<'_> {
    /// The last argument of `Method::__new`.
    pub(super) fn if_cut(&self, method: &Method) -> TokenStream {
        let (private, attr) = (private(self.library), &method.attr);
        let has_code = attr.retry_if.is_some()
            || attr.classify.is_some()
            || attr.entries().any(|it| !matches!(it.matcher, Matcher::Name(_)));
        if !has_code && attr.retry_only.is_none() {
            return quote!(#private::None);
        }
        let keys = filter_keys(attr);
        let by_names = || self.ask(method, quote!(), &quote!(#private::Result<(), ()>));
        let answer = match self.result_type(method, false).zip(self.output(method, false)) {
            _ if !has_code => by_names(),
            Some((result, _)) if !self.needs_call(method, &keys) => self.ask(method, keys, &result),
            // No code sees a cut that does not convert to the error type.
            Some((_, probe)) if attr.map_aborted.is_none() => by_names().map(|answer| {
                let converts = quote!(#probe.returns().error().if_from_aborted().holds());
                quote!(if #converts { #private::None } else { #answer })
            }),
            _ => None,
        };
        let answer = answer.unwrap_or_else(|| quote!(#private::None));
        quote!(#private::Some(|__number| #answer))
    }

    /// Whether `keys` read anything that only a call of the method has.
    fn needs_call(&self, method: &Method, keys: &TokenStream) -> bool {
        let mut names = self.out_of_scope(method);
        names.push(Ident::new("self", Span::call_site()));
        let arguments = Argument::all(&method.sig, &method.attr);
        names.iter().any(|name| mentions(keys, name))
            || arguments.iter().any(|it| it.is_used_in(keys))
    }

    /// Asks a function with the method's annotation, the code in `keys` and this `result`.
    fn ask(&self, method: &Method, keys: TokenStream, result: &TokenStream) -> Option<TokenStream> {
        let (private, stub, constant) = (private(self.library), &self.stub, method.constant());
        let attr = Attr { library: self.library.clone(), ..Attr::parse(keys).0 };
        let item = FunctionItem {
            attrs: Vec::new(),
            vis: Visibility::Inherited,
            sig: parse_quote!(async fn __filters() -> #result),
            body: Some(Group::new(Delimiter::Brace, quote!(::core::future::pending().await))),
        };
        let function = Function::new(&item, &attr).ok()?;
        let mut plan = Plan::new(&attr, &function);
        plan.annotation = quote!(<#stub<()>>::#constant.__annotation());
        let function = expand::function(&plan);
        Some(quote!({ #function #private::Some(__filters().if_cut(__number)) }))
    }
}

/// The keys that decide on a cut, as they were written.
fn filter_keys(attr: &Attr) -> TokenStream {
    let lists = [
        (quote!(do_not_retry), Some(&attr.do_not_retry)),
        (quote!(retry_only), attr.retry_only.as_ref()),
    ];
    let lists = lists.into_iter().filter_map(|(key, entries)| {
        let entries = entries?.iter().map(|it| &it.source);
        Some(quote!(#key = [#(#entries),*],))
    });
    let code = [
        (quote!(retry_if), &attr.retry_if),
        (quote!(classify), &attr.classify),
        (quote!(map_aborted), &attr.map_aborted),
    ];
    let code = code.into_iter().filter_map(|(key, code)| {
        let value = &code.as_ref()?.value;
        Some(quote!(#key = #value,))
    });
    lists.chain(code).collect()
}
