//! The mistakes that show only when the keys are read beside the function.

use proc_macro2::{Ident, Span};
use syn::{Error, Expr, GenericParam, Result};

use crate::attr::{Attr, Matcher, Setting};
use crate::function::{Function, Passing, Shape};
use crate::tokens::find_ident;

/// `attribute` is where to report a key that is missing.
pub(crate) fn function(attr: &Attr, function: &Function<'_>, attribute: Span) -> Result<()> {
    if let Some(span) = attr.key("no_arc") {
        return Err(Error::new(span, "`no_arc` goes on a trait: remove it here"));
    }
    if attr.setting("initial_interval").is_none() && attr.options.is_none() {
        let message = "the wait before the first retry is missing: add `initial_interval_secs = 1`, \
                       or `options = …` to set it at run time";
        return Err(Error::new(attribute, message));
    }
    if let Some(timeout) = attr.setting("attempt_timeout")
        && function.shape == Shape::Blocking
        && attr.attempt.is_none()
    {
        let message = "a blocking attempt cannot be cut: make the function `async`, \
                       or add `attempt = attempt` and apply `attempt.timeout()` in the body";
        return Err(Error::new(timeout.span, message));
    }
    if let Some(name) = &attr.attempt
        && function.has_argument(name)
    {
        let message = format!("`{name}` would hide the argument of that name: choose another");
        return Err(Error::new(name.span(), message));
    }
    (attr.settings.iter()).try_for_each(|setting| constant(setting, function))?;
    no_clone(&attr.no_clone, function)?;
    repeated_entries(attr)
}

/// A field's value is evaluated outside the function, where its parameters do not exist.
fn constant(setting: &Setting, function: &Function<'_>) -> Result<()> {
    let is_generic = |ident: &Ident| {
        (function.item.sig.generics.params.iter()).any(|param| match param {
            GenericParam::Type(it) => it.ident == *ident,
            GenericParam::Const(it) => it.ident == *ident,
            GenericParam::Lifetime(_) => false,
        })
    };
    let is_argument = |ident: &Ident| function.has_argument(ident) && reads(&setting.value, ident);
    let is_local = |ident: &Ident| ident == "Self" || is_generic(ident) || is_argument(ident);
    match find_ident(&setting.value, &is_local) {
        Some(ident) => Err(Error::new(
            ident.span(),
            format!(
                "`{}` takes a constant, which cannot mention `{ident}`: \
                 use a free `const`, or set the field at run time with `options = …`",
                setting.key
            ),
        )),
        None => Ok(()),
    }
}

/// Whether the expression reads the variable `name`, as against a field or module of that name.
fn reads(expr: &Expr, name: &Ident) -> bool {
    match expr {
        Expr::Path(it) => it.path.is_ident(name),
        Expr::Field(it) => reads(&it.base, name),
        Expr::MethodCall(it) => reads(&it.receiver, name),
        Expr::Binary(it) => reads(&it.left, name) || reads(&it.right, name),
        Expr::Call(it) => it.args.iter().any(|argument| reads(argument, name)),
        _ => false,
    }
}

fn no_clone(names: &[Ident], function: &Function<'_>) -> Result<()> {
    for (position, name) in names.iter().enumerate() {
        let argument = function.arguments.iter().rfind(|it| it.name == *name);
        let message = match argument.map(|argument| argument.passing) {
            _ if names[..position].contains(name) => {
                format!("`{name}` is listed twice: remove one")
            }
            Some(Passing::InPlace | Passing::Outside) => continue,
            Some(_) => format!("`{name}` is a reference, which is never cloned: remove it"),
            None => format!(
                "this function has no argument `{name}`: \
                 `no_clone` takes the names of owned arguments, or `self`"
            ),
        };
        return Err(Error::new(name.span(), message));
    }
    Ok(())
}

fn repeated_entries(attr: &Attr) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for entry in &attr.do_not_retry {
        let message = match &entry.matcher {
            Matcher::Name(name) if name.value().is_empty() => "write the name of a failure type",
            _ if !seen.insert(entry.source.to_string()) => "this is listed twice: remove one",
            _ => continue,
        };
        return Err(Error::new_spanned(&entry.source, message));
    }
    Ok(())
}
