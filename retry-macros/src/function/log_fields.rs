//! Keeps the names of log fields as they were written, although `self` is renamed.

use proc_macro2::{Punct, Spacing, TokenTree};

use crate::tokens::{is_ident, is_punct};

/// Whether this is one of the `tracing` macros that take fields.
pub(super) fn takes_fields(macro_name: &str) -> bool {
    let level = macro_name.strip_suffix("_span").unwrap_or(macro_name);
    ["event", "span", "trace", "debug", "info", "warn", "error"].contains(&level)
}

/// Spells `?self.id` out as `self.id = ?self.id`, up to the message.
pub(super) fn spell_out(arguments: &[TokenTree], macro_name: &str) -> Vec<TokenTree> {
    // A span's first string is its name, and its fields follow.
    let (has_message, mut in_fields) = (!macro_name.ends_with("span"), true);
    let arguments = arguments.split_inclusive(|token| is_punct(Some(token), ','));
    let spelt = arguments.flat_map(|argument| {
        in_fields &= !(has_message
            && matches!(argument.first(), Some(TokenTree::Literal(_)))
            && !is_punct(argument.get(1), '='));
        let start = usize::from(is_punct(argument.first(), '?') || is_punct(argument.first(), '%'));
        let end = argument.len() - usize::from(is_punct(argument.last(), ','));
        let path = argument.get(start..end).unwrap_or_default();
        let mut key = Vec::new();
        if in_fields && path_length(path) == Some(path.len()) {
            key.extend(path.iter().cloned().chain([Punct::new('=', Spacing::Alone).into()]));
        }
        key.into_iter().chain(argument.iter().cloned())
    });
    spelt.collect()
}

/// Whether these tokens start with a field's name, as in `self.id = …`.
pub(super) fn is_name(tokens: &[TokenTree]) -> bool {
    let next = path_length(tokens).and_then(|length| tokens.get(length));
    matches!(next, Some(TokenTree::Punct(it)) if it.as_char() == '=' && it.spacing() == Spacing::Alone)
}

/// How many tokens the leading `self.a.b` has.
fn path_length(tokens: &[TokenTree]) -> Option<usize> {
    let (first, rest) = tokens.split_first()?;
    let is_field =
        |pair: &&[TokenTree]| is_punct(pair.first(), '.') && matches!(pair[1], TokenTree::Ident(_));
    is_ident(Some(first), "self").then(|| 1 + 2 * rest.chunks_exact(2).take_while(is_field).count())
}
