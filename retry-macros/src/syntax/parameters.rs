//! Finds `Self` and generic parameters, which code outside their item cannot name.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericParam, Generics, Ident, Macro, Path, Type};

use crate::tokens::find_ident;

/// The names of the type and const parameters, in order.
pub(crate) fn parameter_names(generics: &Generics) -> impl Iterator<Item = Ident> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(it) => Some(it.ident.clone()),
        GenericParam::Const(it) => Some(it.ident.clone()),
        GenericParam::Lifetime(_) => None,
    })
}

/// The first use of one of `names`. `E` and `E::Kind` use `E`, while `module::E` does not.
pub(crate) fn parameter_in_type(ty: &Type, names: &[Ident]) -> Option<Ident> {
    let mut visitor = FindParameter { names, found: None };
    visitor.visit_type_mut(&mut ty.clone());
    visitor.found
}

/// As [`parameter_in_type`], for an expression.
pub(crate) fn parameter_in_expr(expr: &Expr, names: &[Ident]) -> Option<Ident> {
    let mut visitor = FindParameter { names, found: None };
    visitor.visit_expr_mut(&mut expr.clone());
    visitor.found
}

struct FindParameter<'a> {
    names: &'a [Ident],
    found: Option<Ident>,
}

impl VisitMut for FindParameter<'_> {
    fn visit_path_mut(&mut self, path: &mut Path) {
        if let (None, Some(first)) = (path.leading_colon, path.segments.first())
            && self.names.contains(&first.ident)
        {
            self.found.get_or_insert_with(|| first.ident.clone());
        }
        visit_mut::visit_path_mut(self, path);
    }

    /// A macro may do anything with its arguments, so any mention counts.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if self.found.is_none() {
            self.found = find_ident(&call.tokens, &|ident| self.names.contains(ident));
        }
    }
}
