//! Writes what a config can learn of a function's error type before any call.
//!
//! That code is an item of its own, where a generic parameter is a compile error. The macro cannot
//! see the parameters of an `impl` block, so each name that could be one is looked up in the
//! module, and stands for `Unknown` if it is not there.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Macro, PathArguments, Signature, Type, parse_quote};

use crate::attr::Attr;
use crate::function::Shape;
use crate::library::private;
use crate::syntax::{has_impl_trait, make_static, parameter_in_type, parameter_names, ungroup};

/// Types that take any type as an argument, `Unknown` included.
const CONTAINERS: &[&str] = &["Arc", "BTreeMap", "Box", "HashMap", "Option", "Rc", "Result", "Vec"];

/// An expression of type `ErrorType`.
pub(super) fn error_type(attr: &Attr, sig: &Signature) -> TokenStream {
    let private = private(&attr.library);
    let (result, names) = (Shape::of(sig).1.and_then(|output| nameable(output, sig)))
        .unwrap_or_else(|| {
            (parse_quote!(#private::Result<(), #private::Unknown>), BTreeSet::new())
        });
    let error = quote!(<#private::Probe<#result>>::NEW.if_result().returns().error());
    // These keys compile only if there is a conversion.
    let converts =
        if attr.map_aborted.is_some() || attr.options.is_some() || attr.timeout().is_some() {
            quote!(true)
        } else {
            quote!(#error.if_from_aborted().holds())
        };
    let lookup = (!names.is_empty()).then(|| {
        quote!(
            use self::*;
        )
    });
    // With the macro's own span, lints pass over a stand-in that is not used.
    let names = names.into_iter().map(|mut name| {
        name.set_span(Span::call_site());
        name
    });
    quote!({
        #(type #names = #private::Unknown;)*
        {
            #lookup
            #private::ErrorType {
                converts: #converts,
                names: #error.names().list(),
                variant_name: |__variant| #private::variant_name(#error.inspect().way(), __variant),
            }
        }
    })
}

/// A result with the error type of `output`, and the names in it that may be generic parameters.
fn nameable(output: &Type, sig: &Signature) -> Option<(Type, BTreeSet<Ident>)> {
    let mut result = ungroup(output).clone();
    make_static(&mut result);
    if let Type::Path(path) = &mut result
        && let Some(last) = path.path.segments.last_mut().filter(|it| it.ident == "Result")
        && let PathArguments::AngleBracketed(generics) = &mut last.arguments
        && let Some(ok) = generics.args.iter_mut().find(|it| matches!(it, GenericArgument::Type(_)))
    {
        *ok = parse_quote!(());
    }
    let mut visitor = Names { found: BTreeSet::new(), depth: 0, is_free: true, is_sure: true };
    visitor.visit_type_mut(&mut result);
    let parameters: Vec<_> = parameter_names(&sig.generics).collect();
    let is_generic = has_impl_trait(&result) || parameter_in_type(&result, &parameters).is_some();
    (visitor.is_sure && !is_generic).then_some((result, visitor.found))
}

/// Finds the names that may be generic parameters.
struct Names {
    found: BTreeSet<Ident>,
    /// The number of enclosing paths.
    depth: usize,
    /// `Unknown` can stand here without breaking a bound.
    is_free: bool,
    /// The type compiles outside the function, whatever those names are.
    is_sure: bool,
}

impl VisitMut for Names {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let Type::Path(path) = ty else { return visit_mut::visit_type_mut(self, ty) };
        let segments = &path.path.segments;
        let (first, last) = (&segments[0], &segments[segments.len() - 1]);
        let name = first.ident.to_string();
        if path.qself.is_some() || name == "Self" {
            self.is_sure = false;
        } else if name.starts_with(char::is_uppercase)
            && first.arguments.is_none()
            && name != "String"
        {
            // A name such as `T` is a parameter by convention, and so is the start of `Db::Error`.
            let is_one_letter = name.matches(char::is_alphabetic).count() == 1;
            self.is_sure &= self.is_free && segments.len() == 1 && !is_one_letter;
            self.found.insert(first.ident.clone());
        }
        // The outermost path is `Result` or an alias of it.
        let is_free = self.depth == 0 || CONTAINERS.iter().any(|it| last.ident == it);
        let outer = self.is_free;
        (self.is_free, self.depth) = (outer && is_free, self.depth + 1);
        visit_mut::visit_type_mut(self, ty);
        (self.is_free, self.depth) = (outer, self.depth - 1);
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        let outer = std::mem::replace(&mut self.is_free, false);
        visit_mut::visit_trait_bound_mut(self, bound);
        self.is_free = outer;
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.is_sure &= matches!(expr, Expr::Lit(_));
    }

    fn visit_macro_mut(&mut self, _: &mut Macro) {
        self.is_sure = false;
    }
}
