//! Writes the stub type and its constructors.

use proc_macro2::TokenStream;
use quote::quote;

use super::annotated_trait::Trait;
use crate::library::private;

impl Trait<'_> {
    pub(super) fn definition(&self) -> TokenStream {
        let Self { item, stub, library, .. } = self;
        let (private, vis, name) = (private(library), &item.vis, &item.ident);
        let doc = format!(
            "Implements [`{name}`] around another implementation, and retries each method as its \
             annotation and the stub's options say."
        );
        let methods = self.wrapped_methods();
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
                    #library::StubBuilder::__new(Self::new(inner), |stub| &mut stub.options, [#methods])
                }

                /// The implementation inside `stub`. This is no method, so it hides none of the trait's.
                #vis fn inner(stub: &Self) -> &__Inner {
                    &stub.inner
                }
            }
        }
    }
}
