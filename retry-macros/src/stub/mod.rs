//! `#[method_retry]` on a trait: the trait as it was written, and a stub that retries its methods.

mod constants;
mod forward;
mod method;
mod retried;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, ItemTrait, Path, Result, TraitItem};

use crate::attr::Attr;
use crate::expand::private;
use crate::item::is_ours;
use method::Method;

/// The annotated trait.
struct Trait<'a> {
    /// Without the attributes on its methods.
    item: &'a ItemTrait,
    methods: Vec<Method>,
    stub: Ident,
    library: &'a Path,
}

pub(crate) fn expand(attr: &Attr, mistake: Option<Error>, mut item: ItemTrait) -> TokenStream {
    let mut errors: Vec<_> = mistake.or_else(|| check(attr, &item).err()).into_iter().collect();
    let mut methods = Vec::new();
    for member in &mut item.items {
        if let TraitItem::Fn(function) = member {
            let ours: Vec<_> = function.attrs.extract_if(.., |it| is_ours(it)).collect();
            methods.push(Method::new(function, &ours, methods.len(), &attr.library, &mut errors));
        }
    }
    let annotated = Trait {
        stub: format_ident!("{}Stub", item.ident),
        item: &item,
        methods,
        library: &attr.library,
    };
    let definition = annotated.definition();
    let constants = annotated.constants();
    let retried = annotated.retried();
    let shared = attr.key("no_arc").is_none().then(|| annotated.shared());
    let errors = errors.into_iter().map(Error::into_compile_error);
    quote!(#(#errors)* #item #definition #constants #retried #shared)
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

impl Trait<'_> {
    /// The stub type and its constructors.
    fn definition(&self) -> TokenStream {
        let Self { item, stub, library, .. } = self;
        let (private, vis, name) = (private(library), &item.vis, &item.ident);
        let doc = format!(
            "Implements [`{name}`] around another implementation, and retries each method as its \
             annotation and the stub's options say."
        );
        let sites = self.sites();
        // With a generic trait, the implementation alone does not say which instance is meant.
        let bound = item.generics.params.is_empty().then(|| quote!(where __Inner: #name));
        quote! {
            #[doc = #doc]
            #[derive(::core::clone::Clone, ::core::fmt::Debug)]
            #[allow(dead_code)]
            #vis struct #stub<T> {
                inner: T,
                options: #private::StubOptions,
            }

            #[allow(dead_code)]
            impl<__Inner> #stub<__Inner> {
                /// Wraps `inner` under the annotations alone.
                #vis fn new(inner: __Inner) -> Self {
                    Self { inner, options: ::core::default::Default::default() }
                }

                /// Starts a stub around `inner`, with run-time options.
                #vis fn builder(inner: __Inner) -> #library::StubBuilder<Self, #stub<()>> #bound {
                    #library::StubBuilder::__new(Self::new(inner), |stub| &mut stub.options, [#sites])
                }

                /// The implementation inside `stub`. This is no method, so it hides none of the trait's.
                #vis fn inner(stub: &Self) -> &__Inner {
                    &stub.inner
                }
            }
        }
    }
}
