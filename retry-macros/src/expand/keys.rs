//! Writes a closure for each key that holds code.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::attempts::holder;
use super::plan::Plan;
use crate::attr::Code;
use crate::function::{Argument, Passing, Shape, rename_self};
use crate::library::private_at;
use crate::tokens::{is_ident, is_punct, local, ours};

impl Plan<'_> {
    /// The statements that copy the owned arguments which the keys read, and then the keys:
    /// `retry_while` or `()`, after the others as nested pairs.
    pub(super) fn keys(&self) -> (TokenStream, [TokenStream; 2]) {
        let attr = self.attr;
        let [subject, attempt] = ["__subject", "__attempt"].map(local);
        let written = [
            ("retry_if", &attr.retry_if, quote!(#subject)),
            ("classify", &attr.classify, quote!(#subject, #attempt)),
            ("retry_while", &attr.retry_while, quote!(#subject)),
            ("on_retry", &attr.on_retry, quote!(#subject)),
            ("map_aborted", &attr.map_aborted, quote!(#subject)),
        ];
        let (mut copies, mut keys) = (TokenStream::new(), self.conversion());
        let mut retry_while = quote!(());
        for (name, code, parameters) in written {
            if let Some(Code { value, .. }) = code {
                let span = ours(value.span());
                let (private, run) = (private_at(&attr.library, span), Ident::new(name, span));
                let code = quote_spanned!(span=> #private::run::#run(#parameters, #value));
                let key = self.key(name, &parameters, code, &mut copies);
                if name == "retry_while" {
                    retry_while = key;
                } else {
                    keys = quote!((#key, #keys));
                }
            }
        }
        if let Some((parameters, code)) = self.patterns() {
            let key = self.key("matches", &parameters, code, &mut copies);
            keys = quote!((#key, #keys));
        }
        if attr
            .attempt
            .as_ref()
            .is_some_and(|name| may_report_progress(self.function.body.stream(), name))
        {
            let private = self.private();
            keys = quote!((<#private::Progress as ::core::default::Default>::default(), #keys));
        }
        (copies, [keys, retry_while])
    }

    /// The key that stands in for `map_aborted`: the error's `From<Aborted>`, if it has that.
    fn conversion(&self) -> TokenStream {
        let (attr, returns) = (self.attr, local("__returns"));
        let timeout = attr.timeout().filter(|_| self.function.shape != Shape::Blocking);
        let required = match (timeout.map(|it| it.span)).or(attr.options.as_ref().map(|it| it.key)) {
            _ if attr.map_aborted.is_some() => return quote!(()),
            Some(key) => Some(quote_spanned!(ours(key)=> __body.key().require_from_aborted();)),
            None => self.preset_timeout().zip(attr.key("preset")).map(|(timeout, key)| {
                quote_spanned!(ours(key)=> #timeout::require_conversion(__returns.error());)
            }),
        };
        let key = quote!(#returns.error().if_from_aborted().key());
        required.map_or(key.clone(), |required| quote!({ #required #key }))
    }

    /// Puts `code` in a closure that has the arguments which it reads, and adds to `copies` the
    /// statements that must run before the attempts take the originals.
    fn key(
        &self,
        name: &str,
        parameters: &TokenStream,
        mut code: TokenStream,
        copies: &mut TokenStream,
    ) -> TokenStream {
        if self.function.arguments.iter().any(Argument::is_renamed_self) {
            code = rename_self(code);
        }
        let mut bindings = TokenStream::new();
        for argument in self.function.arguments.iter().filter(|it| it.is_used_in(&code)) {
            let (source, pattern, holder) = (&argument.local, &argument.pattern, holder(argument));
            let value = match argument.passing {
                Passing::Shared if argument.is_named => continue,
                Passing::Shared | Passing::Ignored => quote!(#source),
                Passing::Cloned if self.function.lends(argument) => {
                    self.clone_of(argument, &quote!(*#holder))
                }
                Passing::Cloned => {
                    let copy =
                        format_ident!("__{name}_{}", argument.name, span = Span::mixed_site());
                    let cloned = self.clone_of(argument, source);
                    copies.extend(quote!(let #copy = #cloned;));
                    self.clone_of(argument, &copy)
                }
                Passing::InPlace | Passing::Outside => continue,
                Passing::Mutable | Passing::Pinned => quote!(&**#holder),
                Passing::OptionalMutable => quote!(#holder.as_deref()),
            };
            let cfgs = argument.cfgs();
            bindings.extend(
                quote!(#(#cfgs)* #[allow(unused_mut, unused_variables)] let #pattern = #value;),
            );
        }
        let lent = self.lent().map(|it| it.is_used_in(&code).then(|| holder(it)));
        let lent = lent.map(|holder| holder.map_or(quote!(_), ToTokens::into_token_stream));
        let (body, method) = (local("__body"), local(name));
        quote!(#body.key().#method(move |(#(#lent,)*), #parameters| { #bindings #code }))
    }
}

/// False if the body uses its attempt only for `number()` and `timeout()`, and so needs no flag.
fn may_report_progress(body: TokenStream, attempt: &Ident) -> bool {
    let tokens: Vec<_> = body.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => may_report_progress(group.stream(), attempt),
        TokenTree::Ident(name) if name == attempt => {
            let is_getter = ["number", "timeout"].iter().any(|it| is_ident(tokens.get(at + 2), it));
            !(is_punct(tokens.get(at + 1), '.') && is_getter)
        }
        _ => false,
    })
}
