//! Searches and rewrites of raw tokens, for function bodies and the code in the attribute's keys.
//! A function's body is not parsed, which keeps expansion quick and leaves its syntax errors to rustc.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Attribute;

/// A span that points at `location` but belongs to the macro: errors show the user's token, while
/// lints and name lookup treat the code as ours.
pub(crate) fn ours(location: Span) -> Span {
    Span::mixed_site().located_at(location)
}

/// A local variable that the user's code cannot see.
pub(crate) fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The first identifier at any depth that `wanted` accepts.
pub(crate) fn find_ident(tokens: impl ToTokens, wanted: &impl Fn(&Ident) -> bool) -> Option<Ident> {
    (tokens.into_token_stream().into_iter()).find_map(|token| match token {
        TokenTree::Ident(ident) => wanted(&ident).then_some(ident),
        TokenTree::Group(group) => find_ident(group.stream(), wanted),
        _ => None,
    })
}

/// Whether `name` appears, alone or captured by a format string.
pub(crate) fn mentions(tokens: impl ToTokens, name: &Ident) -> bool {
    (tokens.into_token_stream().into_iter()).any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Literal(text) => text.to_string().contains(&format!("{{{name}")),
        TokenTree::Punct(_) => false,
    })
}

/// Whether a macro wrote this identifier. The source text at its span then says something else.
pub(crate) fn is_generated(ident: &Ident) -> bool {
    ident.span().source_text().is_some_and(|text| *ident != text)
}

pub(crate) fn is_ident(token: Option<&TokenTree>, name: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == name)
}

pub(crate) fn is_punct(token: Option<&TokenTree>, symbol: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == symbol)
}

/// The `#[cfg]` attributes, which any code written for their item needs too.
pub(crate) fn cfgs(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|it| it.path().is_ident("cfg"))
}

/// The same delimiters around other tokens.
pub(crate) fn regroup(group: &Group, content: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), content);
    new.set_span(group.span());
    new
}

/// Applies `edit` to the tokens at each depth, innermost first.
pub(crate) fn rewrite(
    tokens: impl ToTokens,
    edit: &mut impl FnMut(&mut Vec<TokenTree>),
) -> TokenStream {
    let mut level: Vec<TokenTree> = tokens.into_token_stream().into_iter().collect();
    for token in &mut level {
        if let TokenTree::Group(group) = token {
            *group = regroup(group, rewrite(group.stream(), edit));
        }
    }
    edit(&mut level);
    level.into_iter().collect()
}

/// FNV-1a, which lets a trait bound stand for a failure type's name.
pub(crate) fn hash(name: &str) -> u64 {
    name.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}
