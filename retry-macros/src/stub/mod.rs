//! `#[method_retry]` on a trait: the trait as it was written, and a stub that retries its methods.

mod annotated_trait;
mod conditional;
mod constants;
mod cut;
mod definition;
mod forward;
mod method;
mod retried;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Error, ItemTrait, Result, TraitItem, TraitItemFn};

use crate::attr::Attr;
use crate::attributes::{expanding_last, is_named, is_ours};
use annotated_trait::Trait;
use method::Method;

/// `arguments` are the tokens from which `attr` and `mistake` were parsed.
pub(crate) fn expand(
    attr: &Attr,
    arguments: &TokenStream,
    mistake: Option<Error>,
    mut item: ItemTrait,
) -> TokenStream {
    let library = &attr.library;
    let again = quote!(#[#library::method_retry(#arguments)]);
    if let Some(versions) = conditional::split_on_cfg(&item, &again) {
        return versions;
    }
    if item.attrs.iter().any(is_async_trait) {
        // The stub needs the signatures that `#[async_trait]` writes, while a macro such as
        // `#[automock]` needs the trait without our attributes. So the stub is made from a copy.
        let mut copy = item.clone();
        let async_trait: Vec<_> = copy.attrs.drain(..).filter(is_async_trait).collect();
        let ours = expanding_last(attr, arguments);
        take_annotations(&mut item);
        return quote!(#item #(#async_trait)* #ours #copy);
    }
    let methods = take_annotations(&mut item);
    let stub = stub(attr, mistake, &item, &methods);
    let is_copy = attr.expands_last;
    if is_copy { stub } else { quote!(#item #stub) }
}

fn is_async_trait(attribute: &Attribute) -> bool {
    is_named(attribute, "async_trait")
}

/// Takes our attributes off the trait's methods, and gives each method with those that it had.
fn take_annotations(item: &mut ItemTrait) -> Vec<(TraitItemFn, Vec<Attribute>)> {
    let methods = item.items.iter_mut().filter_map(|member| {
        let TraitItem::Fn(method) = member else { return None };
        let annotations = method.attrs.extract_if(.., |it| is_ours(it)).collect();
        Some((method.clone(), annotations))
    });
    methods.collect()
}

fn stub(
    attr: &Attr,
    mistake: Option<Error>,
    item: &ItemTrait,
    methods: &[(TraitItemFn, Vec<Attribute>)],
) -> TokenStream {
    let mut errors: Vec<_> = mistake.or_else(|| check(attr, item).err()).into_iter().collect();
    let methods = methods.iter().enumerate().map(|(index, (method, annotations))| {
        Method::new(method, annotations, index, &attr.library, &mut errors)
    });
    let annotated = Trait {
        stub: format_ident!("{}Stub", item.ident),
        item,
        methods: methods.collect(),
        library: &attr.library,
    };
    let definition = annotated.definition();
    let constants = annotated.constants();
    let retried = annotated.retried();
    let shared = attr.key("no_arc").is_none().then(|| annotated.shared());
    let errors = errors.into_iter().map(Error::into_compile_error);
    quote!(#(#errors)* #definition #constants #retried #shared)
}

fn check(attr: &Attr, item: &ItemTrait) -> Result<()> {
    if let Some((key, span)) = attr.keys.iter().find(|(key, _)| key != "crate" && key != "no_arc") {
        let message = format!(
            "`{key}` goes on a method: on a trait, `#[method_retry]` takes only `crate` and `no_arc`"
        );
        return Err(Error::new(*span, message));
    }
    match item.unsafety {
        Some(keyword) => Err(Error::new(
            keyword.span,
            "a stub cannot vouch for an `unsafe` trait: annotate the methods of its impls instead",
        )),
        None => Ok(()),
    }
}
