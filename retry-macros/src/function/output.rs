//! The function's return type.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    Error, GenericArgument, PathArguments, PathSegment, Result, ReturnType, Signature, Type,
    TypeParamBound,
};

use crate::tokens::{is_ident, is_punct, rewrite};

/// How a function gives its result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Async,
    /// It returns `Pin<Box<dyn Future>>`, as `#[async_trait]` makes it.
    Boxed,
    /// It returns `impl Future`.
    Opaque,
    Blocking,
}

impl Shape {
    /// The shape, and the type that one attempt gives.
    pub(crate) fn of(sig: &Signature) -> (Self, Option<&Type>) {
        let returned = match &sig.output {
            ReturnType::Default => None,
            ReturnType::Type(_, returned) => Some(&**returned),
        };
        match returned.and_then(future) {
            _ if sig.asyncness.is_some() => (Self::Async, returned),
            Some((shape, output)) => (shape, Some(output)),
            None => (Self::Blocking, returned),
        }
    }
}

fn future(ty: &Type) -> Option<(Shape, &Type)> {
    let (shape, bounds) = match ungroup(ty) {
        Type::ImplTrait(it) => (Shape::Opaque, &it.bounds),
        _ => match (type_argument(ty, "BoxFuture")).or_else(|| type_argument(ty, "LocalBoxFuture"))
        {
            Some(output) => return Some((Shape::Boxed, output)),
            None => match ungroup(type_argument(type_argument(ty, "Pin")?, "Box")?) {
                Type::TraitObject(it) => (Shape::Boxed, &it.bounds),
                _ => return None,
            },
        },
    };
    let future = bounds.iter().find_map(|bound| match bound {
        TypeParamBound::Trait(it) => it.path.segments.last().filter(|it| it.ident == "Future"),
        _ => None,
    })?;
    generic_arguments(future).find_map(|argument| match argument {
        GenericArgument::AssocType(output) => Some((shape, &output.ty)),
        _ => None,
    })
}

/// The type without parentheses or the invisible group of a `macro_rules!` fragment.
pub(super) fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        Type::Paren(paren) => ungroup(&paren.elem),
        other => other,
    }
}

pub(crate) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ungroup(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

fn generic_arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let arguments = match &segment.arguments {
        PathArguments::AngleBracketed(it) => Some(&it.args),
        _ => None,
    };
    arguments.into_iter().flatten()
}

/// The `T` of `wrapper<T>`.
pub(super) fn type_argument<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == wrapper)?;
    generic_arguments(segment).find_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    })
}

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

/// Whether the error is a `Box<dyn Error + 'a>`. It cannot be downcast, and probing cannot tell,
/// because method lookup ignores lifetimes.
pub(crate) fn holds_borrowed_error(output: &Type) -> bool {
    let error = last_segment(output).and_then(|result| generic_arguments(result).nth(1));
    let Some(GenericArgument::Type(error)) = error else {
        return false;
    };
    let borrows = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Lifetime(it) if it.ident != "static");
    matches!(type_argument(error, "Box"), Some(Type::TraitObject(it)) if it.bounds.iter().any(borrows))
}

/// The type with `_` for each `impl Trait`, so that an expression can name it.
pub(crate) fn inferable(ty: &Type) -> TokenStream {
    rewrite(ty.to_token_stream(), &mut |level| {
        while let Some(start) = level.iter().position(|it| is_ident(Some(it), "impl")) {
            let mut depth = 0;
            let end = (start..level.len()).find(|&at| {
                let is = |symbol| is_punct(level.get(at), symbol);
                let closes = is('>') && !is_punct(level.get(at - 1), '-');
                let ends = depth == 0 && (closes || is(',') || is(';'));
                depth += i32::from(is('<')) - i32::from(closes);
                ends
            });
            let placeholder = TokenTree::Ident(Ident::new("_", level[start].span()));
            level.splice(start..end.unwrap_or(level.len()), [placeholder]);
        }
    })
}
