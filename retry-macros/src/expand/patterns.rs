//! Writes the tests for the entries of `do_not_retry` and `retry_only`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{LitStr, Pat, Path, Type};

use super::plan::Plan;
use crate::attr::{Entry, Matcher, without_modules};
use crate::library::private_at;
use crate::syntax::has_segment;
use crate::tokens::{hash, local, ours};

impl Plan<'_> {
    /// Statements that compile only if the error type can have each listed name.
    pub(super) fn name_checks(&self) -> TokenStream {
        let names = self.attr.entries().filter_map(|entry| match &entry.matcher {
            Matcher::Name(name) => Some(name),
            _ => None,
        });
        // Any error can be cut, and one that is no `Failure` is named after its type.
        let needs_check = |name: &&LitStr| {
            let name = name.value();
            name != "TimedOut" && !has_segment(&self.function.output, without_modules(&name))
        };
        names.filter(needs_check).map(|name| self.name_check(name)).collect()
    }

    /// The name becomes a type, which rustc's message can show. A message of our own would need
    /// `#[diagnostic]`, which does not resolve under `#![no_implicit_prelude]`.
    fn name_check(&self, name: &LitStr) -> TokenStream {
        let (span, name) = (ours(name.span()), name.value());
        let private = private_at(&self.attr.library, span);
        let hash = Literal::u64_unsuffixed(hash(without_modules(&name)));
        let spelt = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let is_identifier = syn::parse_str::<Ident>(&spelt).is_ok();
        let shown = Ident::new(&if is_identifier { spelt } else { format!("_{spelt}_") }, span);
        quote_spanned!(span=> {
            mod __name {
                #[allow(nonstandard_style)]
                pub(super) struct #shown;
            }
            impl<T: #private::HasName<#hash>> #private::NameOf<T> for __name::#shown {}
            #private::check_name(__returns.error().names().subject(), __name::#shown);
        })
    }

    /// The parameters and the body of the key that tests a pattern by its number, if there is any.
    pub(super) fn patterns(&self) -> Option<(TokenStream, TokenStream)> {
        let [index, error, chain] = ["__index", "__error", "__chain"].map(local);
        let entries = self.attr.entries().enumerate();
        let arms =
            entries.filter_map(|(position, entry)| test(entry).map(|it| quote!(#position => #it,)));
        let arms: TokenStream = arms.collect();
        let code = quote!(match #index { #arms _ => false });
        (!arms.is_empty()).then(|| (quote!(#index, #error, #chain), code))
    }
}

/// An expression that says whether the entry matches `__error`, whose causes are `__chain`.
fn test(entry: &Entry) -> Option<TokenStream> {
    let span = ours(entry.source.span());
    let (head, test, path) = match &entry.matcher {
        Matcher::Name(_) => return None,
        Matcher::Type(ty) => {
            let has_type = quote_spanned!(span=> let _: &#ty = __candidate;);
            let path = if let Type::Path(it) = &**ty { Some(it.path.clone()) } else { None };
            (has_type.clone(), quote!(#has_type true), path)
        }
        Matcher::Pattern(pattern) => {
            let (pat, constants, guard) = (&pattern.pat, &pattern.constants, pattern.guard.iter());
            let otherwise = quote_spanned!(span=> #[allow(unreachable_patterns)] _);
            let arms = quote_spanned!(span=> #pat #(if #guard)* => true, #otherwise => false);
            if pattern.binds_whole() {
                return Some(quote_spanned!(span=> match __error { #arms }));
            }
            // A constant does not match through a reference, and a binding must not move.
            let star = pattern.starts_with_constant().then(|| quote_spanned!(span=> *));
            let test =
                quote_spanned!(span=> #(let _ = &#constants;)* match #star __candidate { #arms });
            match pattern.head() {
                Some(Pat::Struct(head)) => {
                    let has_type =
                        quote_spanned!(span=> match __candidate { #head => (), #otherwise => () });
                    (has_type, test, Some(head.path))
                }
                Some(constant) => {
                    let has_type = quote_spanned!(span=> let _ = [__candidate, &#constant];);
                    (has_type, test, None)
                }
                None => (quote!(), test, None),
            }
        }
    };
    let head = quote_spanned!(span=> |__candidate| { #head });
    let mut pattern = quote_spanned!(span=> __returns.error().pattern(#head));
    if path.as_ref().is_some_and(may_be_our_cancelled) {
        pattern = quote_spanned!(span=> __returns.error().cancelled(#head).check((), #pattern));
    }
    Some(quote_spanned!(span=> #pattern.place().matches(__error, __chain, |__candidate| { #test })))
}

/// True of `Cancelled` and `module::Cancelled`, but not of `Enum::Cancelled`.
fn may_be_our_cancelled(path: &Path) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let is_module = |name: &Ident| !name.to_string().starts_with(char::is_uppercase);
    names.next().is_some_and(|name| name == "Cancelled") && names.all(is_module)
}
