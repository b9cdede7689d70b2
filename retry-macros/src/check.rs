//! The mistakes that show only when the keys are read beside the function.

use proc_macro2::{Ident, Span};
use syn::{Error, Expr, Result};

use crate::attr::{Attr, Matcher};
use crate::attributes::refuse_track_caller;
use crate::function::{Function, Passing, Shape};
use crate::syntax::{find_variable, parameter_in_expr, parameter_names};

/// `attribute` is where to report a key that is missing.
pub(crate) fn function(attr: &Attr, function: &Function<'_>, attribute: Span) -> Result<()> {
    if let Some(span) = attr.key("no_arc") {
        return Err(Error::new(span, "`no_arc` goes on a trait: remove it here"));
    }
    if attr.setting("initial_interval").is_none() && attr.options.is_none() && attr.preset.is_none()
    {
        let message = "the wait before the first retry is missing: add `preset = Preset::STANDARD` \
                       for 10 attempts with backoff, or set `initial_interval_secs` and a limit of your own";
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
    // Statements before a returned async block run outside the attempts, and do see the caller.
    if function.surround.is_none() {
        refuse_track_caller(&function.item.attrs)?;
    }
    (attr.settings.iter()).try_for_each(|it| constant(&it.key, &it.value, function))?;
    attr.preset.iter().try_for_each(|it| constant("preset", &it.value, function))?;
    no_clone(&attr.no_clone, function)?;
    repeated_entries(attr)
}

/// A field's value is evaluated outside the function, where its parameters do not exist.
fn constant(key: &str, value: &Expr, function: &Function<'_>) -> Result<()> {
    let mut parameters: Vec<_> = parameter_names(&function.item.sig.generics).collect();
    parameters.push(Ident::new("Self", Span::call_site()));
    let arguments = function.arguments.iter().flat_map(|it| it.bindings.iter().chain([&it.name]));
    let found = parameter_in_expr(value, &parameters)
        .or_else(|| find_variable(value, arguments.cloned().collect()));
    match found {
        Some(ident) => Err(Error::new(
            ident.span(),
            format!(
                "`{key}` takes a constant, which cannot mention `{ident}`: \
                 use a free `const`, or set the field at run time with `options = …`"
            ),
        )),
        None => Ok(()),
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
    if let (Some([]), Some(key)) = (attr.retry_only.as_deref(), attr.key("retry_only")) {
        let message = "this would retry nothing: for no retries, write `maximum_attempts = 1`";
        return Err(Error::new(key, message));
    }
    let mut seen = std::collections::HashSet::new();
    for entry in attr.entries() {
        let message = match &entry.matcher {
            Matcher::Name(name) if name.value().is_empty() => "write the name of a failure type",
            _ if !seen.insert(entry.source.to_string()) => "this is listed twice: remove one",
            _ => continue,
        };
        return Err(Error::new_spanned(&entry.source, message));
    }
    Ok(())
}
