//! Writes the tests for the entries of `do_not_retry`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Path, Type};

use super::{Plan, private_at};
use crate::attr::{Entry, Matcher};
use crate::tokens::{hash, local, ours};

impl Plan<'_> {
    /// Statements that compile only if the error type can have each listed name.
    pub(super) fn name_checks(&self) -> TokenStream {
        let names = self.attr.do_not_retry.iter().filter_map(|entry| {
            let Matcher::Name(name) = &entry.matcher else {
                return None;
            };
            let span = ours(name.span());
            let mut hash = proc_macro2::Literal::u64_unsuffixed(hash(&name.value()));
            hash.set_span(span);
            Some(quote_spanned!(span=> __returns.error().__name::<#hash>();))
        });
        names.collect()
    }

    /// An arm of the answers' `match` for each pattern.
    pub(super) fn pattern_arms(&self) -> TokenStream {
        let private = self.private();
        let error = local("__error");
        let entries = self.attr.do_not_retry.iter().enumerate();
        let arms = entries.filter_map(|(position, entry)| {
            let test = self.test(entry)?;
            Some(quote!(#private::Question::Listed(#position, #error) => #private::listed(#test),))
        });
        arms.collect()
    }

    fn test(&self, entry: &Entry) -> Option<TokenStream> {
        let span = ours(entry.source.span());
        let (mut test, path) = match &entry.matcher {
            Matcher::Name(_) => return None,
            Matcher::Type(ty) => {
                let path = match &**ty {
                    Type::Path(it) => Some(&it.path),
                    _ => None,
                };
                (quote_spanned!(span=> |__candidate| { let _: &#ty = __candidate; true }), path)
            }
            Matcher::Pattern(pattern) => {
                let (pat, constants) = (&pattern.pat, &pattern.constants);
                let guard = pattern.guard.iter();
                let arms = quote_spanned!(span=> #pat #(if #guard)* => true, #[allow(unreachable_patterns)] _ => false);
                if pattern.binds_whole() {
                    return Some(quote_spanned!(span=> match __error { #arms }));
                }
                // A constant does not match through a reference, and a binding must not move.
                let star = pattern.starts_with_constant().then(|| quote_spanned!(span=> *));
                let test = quote_spanned! {span=>
                    |__candidate| { #(let _ = &#constants;)* match #star __candidate { #arms } }
                };
                (test, pattern.path.as_ref())
            }
        };
        if path.is_some_and(may_be_our_cancelled) {
            let private = private_at(&self.attr.library, span);
            test = quote_spanned!(span=> #private::suspect(#test).__cleared());
        }
        Some(quote_spanned!(span=> __returns.error().__subject(__error).pattern(#test).__matches()))
    }
}

/// True of `Cancelled` and `module::Cancelled`, but not of `Enum::Cancelled`.
fn may_be_our_cancelled(path: &Path) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let is_module = |name: &Ident| !name.to_string().starts_with(char::is_uppercase);
    names.next().is_some_and(|name| name == "Cancelled") && names.all(is_module)
}
