//! Renames `self`, so that each attempt can have its own.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::{Lit, LitStr};

use super::log_fields;
use crate::tokens::{is_ident, is_punct, regroup};

pub(super) const RENAMED: &str = "__self";

pub(crate) fn rename_self(tokens: TokenStream) -> TokenStream {
    rename(tokens, None)
}

/// `macro_name` is given for the arguments of a macro call.
fn rename(tokens: TokenStream, macro_name: Option<&str>) -> TokenStream {
    let mut level: Vec<_> = tokens.into_iter().collect();
    let has_fields = macro_name.is_some_and(log_fields::takes_fields);
    if let Some(name) = macro_name.filter(|_| has_fields) {
        level = log_fields::spell_out(&level, name);
    }
    let mut at = 0;
    while at < level.len() {
        if let Some(end) = end_of_nested_item(&level, at) {
            at = end;
            continue;
        }
        match &level[at] {
            TokenTree::Ident(ident) if ident == "self" && is_value(&level[at..], has_fields) => {
                level[at] = Ident::new(RENAMED, ident.span()).into();
            }
            TokenTree::Group(group) => {
                let called = (at >= 2 && is_punct(level.get(at - 1), '!'))
                    .then(|| level[at - 2].to_string())
                    .filter(|name| name.starts_with(char::is_alphabetic))
                    .filter(|name| !["if", "while", "match", "return"].contains(&&**name));
                level[at] = regroup(group, rename(group.stream(), called.as_deref())).into();
            }
            _ => {}
        }
        at += 1;
    }
    if let Some(template) = macro_name.and_then(|name| format_string(&mut level, name)) {
        rename_captures(template);
    }
    level.into_iter().collect()
}

/// Where a nested `fn` or `use` ends. Their `self` is not ours.
fn end_of_nested_item(level: &[TokenTree], at: usize) -> Option<usize> {
    let next = level.get(at + 1);
    let is_function = is_ident(level.get(at), "fn") && matches!(next, Some(TokenTree::Ident(_)));
    let is_import = is_ident(level.get(at), "use") && !is_punct(next, '<');
    if !is_function && !is_import {
        return None;
    }
    let length = level[at..].iter().position(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        other => is_punct(Some(other), ';'),
    })?;
    Some(at + length + 1)
}

/// False for the module in `self::item`, and for the field name in `info!(self.id = …)`.
fn is_value(from_self: &[TokenTree], has_fields: bool) -> bool {
    let is_module = is_punct(from_self.get(1), ':') && is_punct(from_self.get(2), ':');
    !(is_module || has_fields && log_fields::is_name(from_self))
}

/// The argument that is the macro's format string: its first that is a lone string.
fn format_string<'a>(
    arguments: &'a mut [TokenTree],
    macro_name: &str,
) -> Option<&'a mut TokenTree> {
    let plain_values = match macro_name {
        "concat" | "json" | "matches" | "stringify" | "vec" => return None,
        "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => 2,
        _ => 0,
    };
    let arguments = arguments.split_mut(|token| is_punct(Some(token), ','));
    arguments.skip(plain_values).find_map(|argument| match argument {
        [only @ TokenTree::Literal(_)] if only.to_string().starts_with(['"', 'r']) => Some(only),
        _ => None,
    })
}

/// Renames `{self}` and `{self:?}`, but not an escaped `{{self}}`.
fn rename_captures(template: &mut TokenTree) {
    let TokenTree::Literal(literal) = template else {
        return;
    };
    let Lit::Str(text) = Lit::new(literal.clone()) else {
        return;
    };
    let value = text.value();
    let pieces = value.split("{{").map(|piece| {
        (piece.replace("{self}", &format!("{{{RENAMED}}}")))
            .replace("{self:", &format!("{{{RENAMED}:"))
    });
    let renamed = pieces.collect::<Vec<_>>().join("{{");
    if renamed != value {
        *literal = LitStr::new(&renamed, text.span()).token();
    }
}
