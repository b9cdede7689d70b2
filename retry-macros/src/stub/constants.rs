//! Writes what a stub knows of its methods without calling them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{FnArg, GenericArgument, PathArguments, Type, parse_quote};

use super::annotated_trait::Trait;
use super::method::{Method, Role};
use crate::expand::annotation;
use crate::function::{Argument, Passing, Shape};
use crate::library::private;
use crate::syntax::{
    has_impl_trait, last_segment, make_static, parameter_in_type, parameter_names, replace_self,
};

impl Trait<'_> {
    /// A `Method` constant for each method.
    pub(super) fn constants(&self) -> TokenStream {
        let Self { item, stub, library, .. } = self;
        let (private, vis) = (private(library), &item.vis);
        let constants = self.methods.iter().map(|method| {
            let Method { index, cfgs, .. } = method;
            let name = format!("{}::{}", item.ident.unraw(), method.sig.ident.unraw());
            let doc = format!("The method [`{name}`], with its annotation.");
            let output = self.output(method, false);
            let constant = method.constant();
            let annotated = method.role == Role::Annotated;
            let path = quote!(#private::concat!(#private::module_path!(), "::", #name));
            let annotation = if annotated {
                annotation(&method.attr, &path, &method.sig, method.shape(), output.is_some())
            } else {
                let blocking = method.shape() == Shape::Blocking;
                let keys = quote!(#private::Keys { blocking: #blocking, ..#private::Keys::NONE });
                quote!(&const { #private::Annotation::new(|| #path, &#keys) })
            };
            let variant_name = output.map_or(quote!(|_| #private::None), |output| {
                quote!(|variant| #private::variant_name(#output.returns().error().inspect().way(), variant))
            });
            let if_cut = self.if_cut(method);
            quote! {
                #(#cfgs)*
                #[doc = #doc]
                #vis const #constant: #library::Method<Self> =
                    #library::Method::__new(#index, #annotation, #annotated, #variant_name, #if_cut);
            }
        });
        quote!(#[allow(dead_code)] impl #stub<()> { #(#constants)* })
    }

    /// A `WrappedMethod` for each method, for a builder that knows the implementation.
    pub(super) fn wrapped_methods(&self) -> TokenStream {
        let (private, stub) = (private(self.library), &self.stub);
        let methods = self.methods.iter().map(|method| {
            // An error type that cannot be named is taken to have no `From<Aborted>`.
            let output = (self.output(method, true))
                .unwrap_or_else(|| quote!(<#private::Probe<#private::Result<(), ()>>>::NEW.if_result()));
            let reports_timeouts = if method.shape() == Shape::Blocking
                || method.attr.map_aborted.is_some()
                || method.attr.timeout().is_some()
            {
                quote!(true)
            } else {
                quote!(#output.returns().error().if_from_aborted().holds())
            };
            let repeatable = match method.role {
                Role::Annotated => method.sig.receiver().is_some().into_token_stream(),
                Role::Optional => {
                    let owned = self.owned_types(method);
                    quote!(#output.holds() #(&& <#private::Probe<#owned>>::NEW.if_clone().cloner().is_some())*)
                }
                _ => quote!(false),
            };
            let (cfgs, constant) = (&method.cfgs, method.constant());
            quote! {
                #(#cfgs)*
                #private::WrappedMethod::new(<#stub<()>>::#constant, #repeatable, #reports_timeouts),
            }
        });
        methods.collect()
    }

    /// A probe of the method's result, if its error type can be named outside the method.
    pub(super) fn output(&self, method: &Method, knows_inner: bool) -> Option<TokenStream> {
        let (private, output) = (private(self.library), self.result_type(method, knows_inner)?);
        Some(quote!(<#private::Probe<#output>>::NEW.if_result()))
    }

    /// A result with the method's error type, if that can be named outside the method.
    pub(super) fn result_type(&self, method: &Method, knows_inner: bool) -> Option<TokenStream> {
        let mut output = (Shape::of(&method.sig).1)
            .filter(|_| matches!(method.role, Role::Annotated | Role::Optional))?
            .clone();
        let is_result =
            last_segment(&output).is_some_and(|it| it.ident.to_string().ends_with("Result"));
        if is_result && self.nameable(method, &output, knows_inner).is_none() {
            replace_ok_type(&mut output);
        }
        self.nameable(method, &output, knows_inner)
    }

    /// The types of the method's owned arguments, where they can be named outside it.
    fn owned_types(&self, method: &Method) -> Vec<TokenStream> {
        let arguments = method.sig.inputs.iter().zip(Argument::all(&method.sig, &method.attr));
        let owned =
            arguments.filter(|(_, it)| it.passing == Passing::Cloned && it.cfgs().is_empty());
        let types = owned.filter_map(|(input, _)| match input {
            FnArg::Typed(typed) => self.nameable(method, &typed.ty, true),
            FnArg::Receiver(_) => Some(quote!(Self)),
        });
        types.collect()
    }

    /// The type as code outside the method can write it, with `Self` as the implementation.
    fn nameable(&self, method: &Method, ty: &Type, knows_inner: bool) -> Option<TokenStream> {
        let knows_inner = knows_inner && self.item.generics.params.is_empty();
        let mut ty = ty.clone();
        make_static(&mut ty);
        if knows_inner {
            replace_self(&mut ty, "__Inner");
        }
        let out_of_scope = self.out_of_scope(method);
        let is_nameable = !has_impl_trait(&ty) && parameter_in_type(&ty, &out_of_scope).is_none();
        is_nameable.then(|| ty.into_token_stream())
    }

    /// `Self` and the generic parameters, which code outside the method cannot name.
    pub(super) fn out_of_scope(&self, method: &Method) -> Vec<Ident> {
        let mut names = vec![Ident::new("Self", Span::call_site())];
        for generics in [&self.item.generics, &method.sig.generics] {
            names.extend(parameter_names(generics));
            // A macro call whose arguments are not types may still hold a lifetime.
            names.extend(generics.lifetimes().map(|it| it.lifetime.ident.clone()));
        }
        names
    }
}

/// Makes `Result<T, E>` into `Result<(), E>`.
fn replace_ok_type(result: &mut Type) {
    if let Type::Path(path) = result
        && let Some(PathArguments::AngleBracketed(generics)) =
            path.path.segments.last_mut().map(|it| &mut it.arguments)
        && let Some(ok) = generics.args.iter_mut().find(|it| matches!(it, GenericArgument::Type(_)))
    {
        *ok = parse_quote!(());
    }
}
