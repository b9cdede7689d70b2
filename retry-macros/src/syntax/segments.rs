//! Finds a name among the segments of a type's paths.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, PathSegment, Type};

/// Whether `name` is a segment of any path in the type, as `Error` is in `Box<io::Error>`.
pub(crate) fn has_segment(ty: &Type, name: &str) -> bool {
    let mut visitor = FindSegment { name, found: false };
    visitor.visit_type_mut(&mut ty.clone());
    visitor.found
}

struct FindSegment<'a> {
    name: &'a str,
    found: bool,
}

impl VisitMut for FindSegment<'_> {
    fn visit_expr_mut(&mut self, _: &mut Expr) {}

    fn visit_path_segment_mut(&mut self, segment: &mut PathSegment) {
        self.found |= segment.ident == self.name;
        visit_mut::visit_path_segment_mut(self, segment);
    }
}
