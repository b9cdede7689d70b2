//! The function's body, and the code that other macros have put in it.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Attribute, Result, braced};

use crate::tokens::{is_ident, is_punct, regroup, rewrite};

/// Reads a block, with its inner attributes apart.
pub(super) fn parse(input: ParseStream<'_>) -> Result<(Vec<Attribute>, Group)> {
    let content;
    let braces = braced!(content in input);
    let attributes = content.call(Attribute::parse_inner)?;
    let mut body = Group::new(Delimiter::Brace, content.parse()?);
    body.set_span(braces.span.join());
    Ok((attributes, body))
}

/// What stands around the async block of a function that returns one.
pub(crate) struct Surround {
    before: TokenStream,
    pinned: bool,
}

impl Surround {
    /// The function's statements, with `future` in place of the async block.
    pub(crate) fn around(&self, future: &TokenStream) -> TokenStream {
        let before = &self.before;
        if self.pinned {
            quote!(#before(#future))
        } else {
            quote!(#before #future)
        }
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
    Some((Surround { before, pinned }, block))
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

/// Undoes the moves that other macros add, so that the body uses `names` in place:
/// `#[async_trait]` rebinds each argument, and `#[instrument]` wraps the body in `async move`.
pub(super) fn stop_moving(body: &Group, names: &[&Ident], rebinds: bool) -> Group {
    let edited = rewrite(body.stream(), &mut |level| {
        for name in names.iter().filter(|_| rebinds).map(ToString::to_string) {
            let rebinding = level.windows(5).position(|window| {
                is_ident(window.get(1), &name)
                    && is_punct(window.get(2), '=')
                    && is_ident(window.get(3), &name)
                    && is_punct(window.get(4), ';')
            });
            if let Some(at) = rebinding {
                let start = at - usize::from(is_ident(level.get(at), "mut"));
                level.splice(start..at + 5, quote!(let () = ();));
            }
        }
        let wrapper = level.windows(4).position(|window| {
            is_ident(window.first(), "__tracing_instrument_future")
                && is_ident(window.get(3), "move")
        });
        if let Some(at) = wrapper {
            level.remove(at + 3);
        }
    });
    regroup(body, edited)
}
