//! Finds a `dyn Trait` that borrows.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Type, TypeReference, TypeTraitObject};

use super::lifetimes::free_lifetimes;
use super::paths::ungroup;

/// Whether the type holds a `dyn Trait + 'a` or a `&'a dyn Trait`, which cannot be downcast.
/// Generated code cannot find that out for itself, because method lookup ignores lifetimes.
pub(crate) fn borrows_trait_object(ty: &Type) -> bool {
    let mut visitor = FindBorrowed(false);
    visitor.visit_type_mut(&mut ty.clone());
    visitor.0
}

struct FindBorrowed(bool);

impl VisitMut for FindBorrowed {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_type_trait_object_mut(&mut self, object: &mut TypeTraitObject) {
        self.0 |= !free_lifetimes(&Type::TraitObject(object.clone())).is_empty();
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        self.0 |= matches!(ungroup(&reference.elem), Type::TraitObject(_))
            && !free_lifetimes(&Type::Reference(reference.clone())).is_empty();
        visit_mut::visit_type_reference_mut(self, reference);
    }
}
