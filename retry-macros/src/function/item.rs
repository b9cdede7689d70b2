//! Parses a function's attributes and signature.

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{AttrStyle, Attribute, Result, Signature, Token, Visibility};

use super::body;

/// A function as it was written, with its body left as tokens.
pub(crate) struct FunctionItem {
    pub(crate) attrs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) sig: Signature,
    pub(crate) body: Option<Group>,
}

impl Parse for FunctionItem {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut attrs = input.call(Attribute::parse_outer)?;
        let (vis, sig) = (input.parse()?, input.parse()?);
        let body = if input.parse::<Option<Token![;]>>()?.is_some() {
            None
        } else {
            let (inner, body) = body::parse(input)?;
            attrs.extend(
                inner
                    .into_iter()
                    .map(|attribute| Attribute { style: AttrStyle::Outer, ..attribute }),
            );
            Some(body)
        };
        Ok(Self { attrs, vis, sig, body })
    }
}

impl ToTokens for FunctionItem {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attrs, vis, sig, body } = self;
        let body = body.as_ref().map_or(quote!(;), Group::to_token_stream);
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}
