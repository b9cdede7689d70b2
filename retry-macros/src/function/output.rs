//! What one attempt returns, which must be a `Result`.

use syn::{Error, GenericArgument, Result, Signature, Type};

use crate::syntax::{borrows_trait_object, generic_arguments, last_segment, ungroup};

/// Whether the type is plainly no `Result`. Any other name may be an alias of one.
pub(crate) fn never_result(ty: &Type) -> bool {
    const COMMON: &[&str] = &[
        "Option", "String", "Vec", "Box", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64",
        "isize", "u8", "u16", "u32", "u64", "usize",
    ];
    match last_segment(ty) {
        Some(segment) => COMMON.iter().any(|name| segment.ident == name),
        None => !matches!(ungroup(ty), Type::Macro(_)),
    }
}

pub(super) fn require_result(sig: &Signature, output: Option<&Type>) -> Result<Type> {
    const RULE: &str = "a function with `#[method_retry]` must return a `Result`, \
                        whose `Err` says that an attempt failed";
    match output {
        None => {
            Err(Error::new(sig.ident.span(), format!("{RULE}: add `-> Result<(), YourError>`")))
        }
        Some(ty) if never_result(ty) => {
            Err(Error::new_spanned(ty, format!("{RULE}: write `Result<…, YourError>`")))
        }
        Some(ty) => Ok(ty.clone()),
    }
}

/// Whether the error holds a `dyn Error` that borrows.
pub(crate) fn holds_borrowed_error(output: &Type) -> bool {
    let error = last_segment(output).and_then(|result| generic_arguments(result).nth(1));
    matches!(error, Some(GenericArgument::Type(error)) if borrows_trait_object(error))
}
