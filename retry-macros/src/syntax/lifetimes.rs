//! The lifetimes that a type takes from the signature around it.

use std::mem;

use syn::visit_mut::{self, VisitMut};
use syn::{
    BoundLifetimes, Expr, Ident, Lifetime, Macro, ParenthesizedGenericArguments, TraitBound, Type,
    TypeFnPtr, TypeReference, parse_quote,
};

use super::macro_arguments::visit_macro_arguments;

/// The name of the lifetime in `&T` and `Row<'_>`.
pub(crate) const ELIDED: &str = "_";

/// The lifetimes for which the type borrows. That leaves out `'static`, those that a `for<'a>`
/// declares, and the elided ones of `fn(&T)` and `Fn(&T)`.
pub(crate) fn free_lifetimes(ty: &Type) -> Vec<Ident> {
    let mut visitor = MakeStatic::default();
    visitor.visit_type_mut(&mut ty.clone());
    visitor.found
}

/// Writes `'static` for each of the [`free_lifetimes`] that is spelt out.
pub(crate) fn make_static(ty: &mut Type) {
    MakeStatic::default().visit_type_mut(ty);
}

#[derive(Default)]
struct MakeStatic {
    found: Vec<Ident>,
    /// The lifetimes of each enclosing `for<…>`.
    declared: Vec<Ident>,
    /// Inside `fn(…)` or `Fn(…)`, which give elided lifetimes a meaning of their own.
    in_function_type: bool,
}

impl MakeStatic {
    fn with_declared(&mut self, binder: Option<BoundLifetimes>, visit: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        for param in binder.into_iter().flat_map(|it| it.lifetimes) {
            if let syn::GenericParam::Lifetime(param) = param {
                self.declared.push(param.lifetime.ident);
            }
        }
        visit(self);
        self.declared.truncate(outer);
    }

    fn within_function_type(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.in_function_type, true);
        visit(self);
        self.in_function_type = outer;
    }
}

impl VisitMut for MakeStatic {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        let name = &lifetime.ident;
        let is_local = self.declared.contains(name) || (self.in_function_type && name == ELIDED);
        if !is_local && name != "static" {
            self.found.push(mem::replace(lifetime, parse_quote!('static)).ident);
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        if reference.lifetime.is_none() {
            self.visit_lifetime_mut(&mut parse_quote!('_));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut TraitBound) {
        self.with_declared(bound.lifetimes.clone(), |this| this.visit_path_mut(&mut bound.path));
    }

    fn visit_type_fn_ptr_mut(&mut self, pointer: &mut TypeFnPtr) {
        self.with_declared(pointer.lifetimes.clone(), |this| {
            this.within_function_type(|this| visit_mut::visit_type_fn_ptr_mut(this, pointer));
        });
    }

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        it: &mut ParenthesizedGenericArguments,
    ) {
        self.within_function_type(|this| {
            visit_mut::visit_parenthesized_generic_arguments_mut(this, it);
        });
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }
}
