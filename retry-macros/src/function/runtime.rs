//! An `async fn` that a macro such as `#[tokio::main]` has turned into a blocking one.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Result};

use super::body::Surround;
use crate::attr::Attr;
use crate::tokens::{find_ident, is_generated, is_ident};

/// The async block that the user wrote, and the runtime around it, if an attempt may be cut or
/// hedged. A blocking attempt cannot, so the attempts must then run inside the runtime.
pub(super) fn find_async_body(body: &Group, attr: &Attr) -> Result<Option<(Surround, Group)>> {
    let may_cut = attr.timeout().is_some() || attr.options.is_some() || attr.hedge.is_some();
    let starts_runtime = |ident: &Ident| ident == "block_on" && is_generated(ident);
    if !may_cut || find_ident(body, &starts_runtime).is_none() {
        return Ok(None);
    }
    match (split_tokio_body(body), attr.timeout()) {
        (None, Some(timeout)) if attr.attempt.is_none() => {
            let message = "another macro runs this body with `block_on`, where it cannot be cut: \
                           move the body and `#[method_retry]` to an `async fn`, and call that";
            Err(Error::new(timeout.span, message))
        }
        (found, _) => Ok(found),
    }
}

/// tokio's macros write `let body = async { … };`, and then the code that runs it.
fn split_tokio_body(body: &Group) -> Option<(Surround, Group)> {
    let tokens: Vec<_> = body.stream().into_iter().collect();
    let [keyword, name, equals, asyncness, TokenTree::Group(block), after @ ..] = &*tokens else {
        return None;
    };
    let after: TokenStream = after.iter().cloned().collect();
    (is_ident(Some(keyword), "let") && is_ident(Some(asyncness), "async"))
        .then(|| (Surround::between(quote!(#keyword #name #equals), after), block.clone()))
}
