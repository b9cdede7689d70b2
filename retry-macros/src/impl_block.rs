//! `#[method_retry]` on an `impl` block, which keeps its methods' annotations out of a mock.
//!
//! mockall's `#[automock]` copies a method's attributes onto the mock's fields, where no macro may
//! stand. It leaves out a few by name, `instrument` among them, so the annotations take that name.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, ImplItem, ItemImpl, Meta, Result, parse_quote};

use crate::attr::Attr;
use crate::attributes::{is_named, is_ours};
use crate::syntax::last_segment;

pub(crate) fn expand(attr: &Attr, mistake: Option<Error>, mut item: ItemImpl) -> TokenStream {
    let error = check(attr, mistake, &mut item).err().map(Error::into_compile_error);
    let is_mocked = item.attrs.iter().any(|it| is_named(it, "automock"));
    let Some(mocked) = last_segment(&item.self_ty).filter(|_| is_mocked) else {
        return quote!(#error #item);
    };
    // A type has only one mock, so this name is unique.
    let module = format_ident!("__method_retry_{}", mocked.ident, span = Span::call_site());
    for annotation in annotations(&mut item) {
        let arguments = annotation.require_list().ok().map(|it| it.tokens.to_token_stream());
        *annotation = parse_quote!(#module::instrument(#arguments));
    }
    let library = &attr.library;
    quote! {
        #error
        #[allow(non_snake_case, unused_imports)]
        mod #module {
            use super::*;
            pub(super) use #library::method_retry as instrument;
        }
        #item
    }
}

fn check(attr: &Attr, mistake: Option<Error>, item: &mut ItemImpl) -> Result<()> {
    if attr.keys.iter().any(|(key, _)| key != "crate") || annotations(item).next().is_none() {
        let message = "`#[method_retry]` on an `impl` block retries nothing: \
                       put it, with its keys, on each method";
        return Err(Error::new(Span::call_site(), message));
    }
    mistake.map_or(Ok(()), Err)
}

fn annotations(item: &mut ItemImpl) -> impl Iterator<Item = &mut Meta> {
    let attributes = item.items.iter_mut().filter_map(|member| match member {
        ImplItem::Fn(method) => Some(&mut method.attrs),
        _ => None,
    });
    attributes.flatten().filter(|it| is_ours(it)).map(|it| &mut it.meta)
}
