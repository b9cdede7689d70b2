//! The variables that a pattern binds, and those that an expression reads.

use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprPath, Ident, Macro, Pat, PatIdent, Token};

/// The `a` and `c` of `Pair { a, b: c }`.
pub(crate) fn bindings(pattern: &Pat) -> Vec<Ident> {
    let mut visitor = Bindings(Vec::new());
    visitor.visit_pat_mut(&mut pattern.clone());
    visitor.0
}

struct Bindings(Vec<Ident>);

impl VisitMut for Bindings {
    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.0.push(binding.ident.clone());
        visit_mut::visit_pat_ident_mut(self, binding);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let arguments = call.parse_body_with(|input: syn::parse::ParseStream<'_>| {
            Punctuated::<Pat, Token![,]>::parse_terminated_with(input, Pat::parse_single)
        });
        self.0.extend(arguments.iter().flatten().flat_map(bindings));
    }
}

/// The first of the variables `names` that the expression reads. A field or a module of the same
/// name does not count, nor does a variable that the expression declares itself.
pub(crate) fn find_variable(expr: &Expr, names: Vec<Ident>) -> Option<Ident> {
    let mut visitor = FindVariable { names, found: None };
    visitor.visit_expr_mut(&mut expr.clone());
    visitor.found
}

struct FindVariable {
    names: Vec<Ident>,
    found: Option<Ident>,
}

impl VisitMut for FindVariable {
    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        if let Some(name) = expr.path.get_ident().filter(|name| self.names.contains(name)) {
            self.found.get_or_insert_with(|| name.clone());
        }
    }

    fn visit_pat_ident_mut(&mut self, binding: &mut PatIdent) {
        self.names.retain(|name| *name != binding.ident);
    }
}
