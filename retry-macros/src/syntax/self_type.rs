//! `Self`, which means one type in a stub and another in the implementation that it wraps.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Ident, Macro, QSelf, Type, WherePredicate};

use super::macro_arguments::visit_macro_arguments;
use super::paths::{trait_bound, ungroup};

fn is_self(ty: &Type) -> bool {
    matches!(ungroup(ty), Type::Path(it) if it.qself.is_none() && it.path.is_ident("Self"))
}

/// Whether the `where` clause says `Self: Sized`.
pub(crate) fn requires_sized_self(generics: &Generics) -> bool {
    generics.where_clause.iter().flat_map(|clause| &clause.predicates).any(|predicate| {
        matches!(predicate, WherePredicate::Type(it)
            if is_self(&it.bounded_ty) && trait_bound(&it.bounds, "Sized").is_some())
    })
}

/// Where the type uses `Self` itself, as in `Vec<Self>`. `Self::Item` does not count.
pub(crate) fn find_bare_self(ty: &Type) -> Option<Span> {
    let mut visitor = FindBareSelf(None);
    visitor.visit_type_mut(&mut ty.clone());
    visitor.0
}

struct FindBareSelf(Option<Span>);

impl VisitMut for FindBareSelf {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        if is_self(ty) {
            self.0.get_or_insert(ty.span());
        }
        visit_mut::visit_type_mut(self, ty);
    }

    /// Passes over the `Self` of `<Self as Trait>::Item` and `<Self>::Item`.
    fn visit_qself_mut(&mut self, qualifier: &mut QSelf) {
        if !is_self(&qualifier.ty) {
            self.visit_type_mut(&mut qualifier.ty);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }
}

/// Writes `name` for each `Self`.
pub(crate) fn replace_self(ty: &mut Type, name: &str) {
    ReplaceSelf(name).visit_type_mut(ty);
}

struct ReplaceSelf<'a>(&'a str);

impl VisitMut for ReplaceSelf<'_> {
    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if ident == "Self" {
            *ident = Ident::new(self.0, Span::call_site());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }
}
