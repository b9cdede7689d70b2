//! The function's body, and the code that other macros have put in it.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Local, Pat, PatIdent, Result, Stmt, braced};

use crate::tokens::{is_generated, is_ident, is_punct, regroup, rewrite};

/// Reads a block, with its inner attributes apart.
pub(super) fn parse(input: ParseStream<'_>) -> Result<(Vec<Attribute>, Group)> {
    let content;
    let braces = braced!(content in input);
    let attributes = content.call(Attribute::parse_inner)?;
    let mut body = Group::new(Delimiter::Brace, content.parse()?);
    body.set_span(braces.span.join());
    Ok((attributes, body))
}

/// The code around the async block, in a function that returns or runs one.
pub(crate) struct Surround {
    before: TokenStream,
    /// The block is the argument of `Box::pin`, with which `before` ends.
    pinned: bool,
    after: TokenStream,
}

impl Surround {
    pub(super) fn between(before: TokenStream, after: TokenStream) -> Self {
        Self { before, pinned: false, after }
    }

    /// The plain names that are bound before the block. Those statements run once for the call.
    pub(super) fn locals(&self) -> Vec<PatIdent> {
        let statements =
            syn::Block::parse_within.parse2(self.around(&quote!(()))).unwrap_or_default();
        let patterns = statements.into_iter().filter_map(|statement| match statement {
            Stmt::Local(Local { pat: Pat::Type(typed), .. }) => Some(*typed.pat),
            Stmt::Local(local) => Some(local.pat),
            _ => None,
        });
        let names = patterns.filter_map(|pattern| match pattern {
            Pat::Ident(name) => Some(name),
            _ => None,
        });
        names.collect()
    }

    /// The function's statements, with `future` in place of the async block.
    pub(crate) fn around(&self, future: &TokenStream) -> TokenStream {
        let Self { before, pinned, after } = self;
        if *pinned { quote!(#before(#future) #after) } else { quote!(#before #future #after) }
    }
}

/// Splits a body that ends in `async move { … }` or `Box::pin(async move { … })`.
pub(super) fn find_async_block(body: &Group) -> Option<(Surround, Group)> {
    let mut before: Vec<_> = body.stream().into_iter().collect();
    let pinned = matches!(&*before, [.., name, TokenTree::Group(_)] if is_ident(Some(name), "pin"));
    let block = if pinned {
        let Some(TokenTree::Group(argument)) = before.pop() else {
            return None;
        };
        pop_async_block(&mut argument.stream().into_iter().collect())?
    } else {
        pop_async_block(&mut before)?
    };
    let before = before.into_iter().collect();
    Some((Surround { before, pinned, after: TokenStream::new() }, block))
}

fn pop_async_block(tokens: &mut Vec<TokenTree>) -> Option<Group> {
    tokens.pop_if(|last| is_punct(Some(last), ','));
    let TokenTree::Group(block) = tokens.pop()? else {
        return None;
    };
    tokens.pop_if(|last| is_ident(Some(last), "move"));
    tokens.pop_if(|last| is_ident(Some(last), "async"))?;
    Some(block)
}

/// Replaces the `let name = name;` with which `#[async_trait]` takes an argument into the body.
pub(super) fn edit_rebinding(
    body: &Group,
    name: &Ident,
    edit: impl Fn(TokenStream) -> TokenStream,
) -> Group {
    let name = name.to_string();
    let edited = rewrite(body.stream(), &mut |level| {
        let found = level.windows(5).position(|window| {
            is_ident(window.get(1), &name)
                && is_punct(window.get(2), '=')
                && is_ident(window.get(3), &name)
                && is_punct(window.get(4), ';')
        });
        if let Some(at) = found {
            let statement = at.saturating_sub(usize::from(is_ident(level.get(at), "mut")))..at + 5;
            let replacement = edit(level[statement.clone()].iter().cloned().collect());
            level.splice(statement, replacement);
        }
    });
    regroup(body, edited)
}

/// Lets the body use `names` in place, although `#[instrument]` has wrapped it in a `move` block.
pub(super) fn stop_moving(body: &Group, names: &[&Ident]) -> Group {
    let edited = rewrite(body.stream(), &mut |level| {
        while let Some(at) = level.iter().position(is_generated_move) {
            level.remove(at);
            let is_block = |token: &&mut TokenTree| matches!(token, TokenTree::Group(_));
            if let Some(TokenTree::Group(block)) = level[at..].iter_mut().find(is_block) {
                let statements = block.stream();
                *block = regroup(block, quote!(#(let _ = &mut #names;)* #statements));
            }
        }
    });
    regroup(body, edited)
}

fn is_generated_move(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == "move" && is_generated(ident))
}
