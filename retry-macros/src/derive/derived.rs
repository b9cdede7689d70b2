//! The type for which `Failure` is derived.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{DeriveInput, Path, Type, TypeParam, TypeParamBound, WherePredicate};

use super::case::Case;
use crate::library::private;
use crate::syntax::{free_lifetimes, parameter_in_type};

pub(super) struct Derived<'a> {
    pub(super) input: &'a DeriveInput,
    pub(super) cases: Vec<Case<'a>>,
    pub(super) library: &'a Path,
}

impl Derived<'_> {
    pub(super) fn private(&self) -> TokenStream {
        private(self.library)
    }

    /// A `match` on `self`. `arm` gives the fields that a case binds, and its value.
    pub(super) fn match_case(
        &self,
        arm: impl Fn(&Case<'_>) -> (TokenStream, TokenStream),
    ) -> TokenStream {
        let arms = self.cases.iter().map(|case| {
            let (path, (binding, value)) = (&case.path, arm(case));
            quote!(#path { #binding .. } => #value)
        });
        quote!(match *self { #(#arms,)* })
    }

    /// Whether the type is sure to be `'static`, as a downcast needs. No probe can ask that.
    pub(super) fn is_static(&self) -> bool {
        self.input.generics.lifetimes().next().is_none() && self.may_borrow().is_empty()
    }

    /// The same for the type of a field.
    pub(super) fn is_static_field(&self, ty: &Type) -> bool {
        free_lifetimes(ty).is_empty() && parameter_in_type(ty, &self.may_borrow()).is_none()
    }

    /// The type parameters that have no `'static` bound.
    fn may_borrow(&self) -> Vec<Ident> {
        let is_static = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Lifetime(it) if it.ident == "static");
        let may_borrow = |param: &&TypeParam| !self.bounds_of(param).any(is_static);
        self.input.generics.type_params().filter(may_borrow).map(|it| it.ident.clone()).collect()
    }

    /// The bounds beside a parameter, and those in the `where` clause.
    fn bounds_of<'a>(&'a self, param: &'a TypeParam) -> impl Iterator<Item = &'a TypeParamBound> {
        let is_param = |ty: &Type| matches!(ty, Type::Path(it) if it.path.is_ident(&param.ident));
        let predicates = self.input.generics.where_clause.iter().flat_map(|it| &it.predicates);
        let in_clause = predicates.filter_map(move |predicate| match predicate {
            WherePredicate::Type(it) if is_param(&it.bounded_ty) => Some(&it.bounds),
            _ => None,
        });
        param.bounds.iter().chain(in_clause.flatten())
    }
}
