//! The mistakes that show only when the keys are read beside the function.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::{Error, Expr, Result};

use crate::attr::{Attr, Code, Matcher};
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
    attr.hedge.iter().try_for_each(|code| hedge(code, function))?;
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

/// Two copies of the body run at once, so it must be async and share its arguments.
fn hedge(Code { key, value }: &Code, function: &Function<'_>) -> Result<()> {
    if function.shape == Shape::Blocking {
        let message = "a blocking attempt cannot run beside its copy: \
                       make the function `async`, or remove `hedge`";
        return Err(Error::new(*key, message));
    }
    if let Some(argument) = function.arguments.iter().find(|it| it.passing.is_lent()) {
        let name = if argument.is_named { format!("`{}`", argument.name) } else { "this".into() };
        let advice = match argument.passing {
            Passing::InPlace => "in place: take it out of `no_clone`",
            _ => "mutably: take a shared reference",
        };
        let message = format!("two copies of an attempt cannot both use {name} {advice}");
        return Err(Error::new(argument.span, format!("{message}, or remove `hedge`")));
    }
    if makes_new_hedge(value) {
        let message = "each call would make its own `Hedge`, which never earns a copy: \
                       keep one in a field, or in a `static` with `LazyLock`";
        return Err(Error::new_spanned(value, message));
    }
    Ok(())
}

/// Whether `value` makes a hedge that is of no use to a single call. Only a fixed delay with the
/// whole extra load is.
fn makes_new_hedge(value: &Expr) -> bool {
    match value {
        Expr::Reference(it) => makes_new_hedge(&it.expr),
        Expr::MethodCall(call) if call.method == "extra_load" => {
            let share = call.args.to_token_stream().to_string().parse::<f64>();
            let is_partial = share.is_ok_and(|share| share < 1.0);
            hedge_constructor(&call.receiver).is_some_and(|it| it != "after" || is_partial)
        }
        _ => hedge_constructor(value).is_some(),
    }
}

/// The `new` in `Hedge::new()`, or the like.
fn hedge_constructor(value: &Expr) -> Option<&Ident> {
    let Expr::Call(call) = value else { return None };
    let Expr::Path(function) = &*call.func else { return None };
    let mut names = function.path.segments.iter().rev().map(|it| &it.ident);
    let name = names.next().filter(|&name| ["new", "after", "default"].iter().any(|it| name == it));
    name.filter(|_| names.next().is_some_and(|owner| owner == "Hedge"))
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
