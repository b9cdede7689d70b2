//! `impl Trait`, which a signature can name and an expression cannot.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Macro, Type, parse_quote_spanned};

use super::macro_arguments::visit_macro_arguments;

/// The type with `_` for each `impl Trait`, so that an expression can name it.
pub(crate) fn inferable(ty: &Type) -> Type {
    let mut ty = ty.clone();
    ReplaceImplTrait { found: false }.visit_type_mut(&mut ty);
    ty
}

pub(crate) fn has_impl_trait(ty: &Type) -> bool {
    let mut visitor = ReplaceImplTrait { found: false };
    visitor.visit_type_mut(&mut ty.clone());
    visitor.found
}

struct ReplaceImplTrait {
    found: bool,
}

impl VisitMut for ReplaceImplTrait {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let Type::ImplTrait(opaque) = ty {
            self.found = true;
            *ty = parse_quote_spanned!(opaque.impl_token.span=> _);
        } else {
            visit_mut::visit_type_mut(self, ty);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        visit_macro_arguments(self, call);
    }
}
