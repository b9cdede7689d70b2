//! The annotated function, taken apart.

mod argument;
mod body;
mod lifetimes;
mod log_fields;
mod output;
mod receiver;

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{AttrStyle, Attribute, Error, Result, Signature, Token, Type, Visibility};

pub(crate) use argument::{Argument, Passing};
pub(crate) use lifetimes::{is_detached, mutable_lender};
pub(crate) use output::{Shape, holds_borrowed_error, inferable, last_segment, never_result};
pub(crate) use receiver::rename_self;

use crate::attr::Attr;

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

pub(crate) struct Function<'a> {
    pub(crate) item: &'a FunctionItem,
    pub(crate) shape: Shape,
    /// What one attempt returns.
    pub(crate) output: Type,
    pub(crate) arguments: Vec<Argument>,
    /// The block of one attempt.
    pub(crate) body: Group,
    /// The tokens before and after the async block, in a function that returns one.
    pub(crate) surround: Option<body::Surround>,
}

impl<'a> Function<'a> {
    pub(crate) fn new(item: &'a FunctionItem, attr: &Attr) -> Result<Self> {
        let sig = &item.sig;
        let Some(block) = &item.body else {
            let message = "this method has no body to retry: add `#[method_retry]` to its trait \
                           too, and call it through the generated stub";
            return Err(Error::new(sig.ident.span(), message));
        };
        if let Some(keyword) = sig.constness {
            let message = "a `const fn` cannot wait between attempts: remove `const`";
            return Err(Error::new(keyword.span, message));
        }
        let (shape, output) = Shape::of(sig);
        let output = output::require_result(sig, output)?;
        let (surround, mut body) = match shape {
            Shape::Async | Shape::Blocking => (None, block.clone()),
            Shape::Boxed | Shape::Opaque => {
                let (surround, body) = body::find_async_block(block).ok_or_else(|| {
                    let message = "`#[method_retry]` cannot see the future that this function \
                                   returns: write it as an `async fn`";
                    Error::new_spanned(&sig.output, message)
                })?;
                (Some(surround), body)
            }
        };
        let mut arguments = Argument::all(sig, attr);
        if let Some(surround) = &surround {
            Argument::follow_block(&mut arguments, surround.locals(), &body, attr);
        }
        if arguments.iter().any(|it| it.passing.is_lent())
            && let Some(lender) = mutable_lender(sig, &output)
        {
            let message = format!(
                "the result borrows from `{lender}`, which a retry must borrow mutably again: \
                 return an owned value, or take a shared reference"
            );
            return Err(Error::new_spanned(&output, message));
        }
        if arguments.iter().any(Argument::is_renamed_self) {
            body = crate::tokens::regroup(&body, rename_self(body.stream()));
        }
        let in_place: Vec<_> = (arguments.iter())
            .filter(|it| it.passing == Passing::InPlace)
            .map(|it| &it.local)
            .collect();
        if !in_place.is_empty() {
            body = body::stop_moving(&body, &in_place);
        }
        for argument in arguments.iter().filter(|_| surround.is_some()) {
            if argument.passing == Passing::InPlace {
                body = body::edit_rebinding(&body, &argument.local, |_| quote!());
            } else if argument.is_read_by(attr) {
                let allow = |statement| quote!(#[allow(unused_variables)] #statement);
                body = body::edit_rebinding(&body, &argument.local, allow);
            }
        }
        Ok(Self { item, shape, output, arguments, body, surround })
    }

    pub(crate) fn has_argument(&self, name: &syn::Ident) -> bool {
        self.arguments.iter().any(|it| it.name == *name)
    }

    /// The signature without patterns, which each attempt binds for itself.
    pub(crate) fn outer_signature(&self) -> Signature {
        Argument::signature(&self.item.sig, &self.arguments)
    }
}
