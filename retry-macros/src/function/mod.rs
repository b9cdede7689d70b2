//! The annotated function, taken apart.

mod argument;
mod body;
mod borrows;
mod item;
mod log_fields;
mod output;
mod receiver;
mod runtime;
mod shape;

use proc_macro2::Group;
use quote::quote;
use syn::{Error, Result, Signature, Type};

pub(crate) use argument::{Argument, Passing};
pub(crate) use borrows::{is_detached, mutable_lender};
pub(crate) use item::FunctionItem;
pub(crate) use output::{holds_borrowed_error, never_result};
pub(crate) use receiver::rename_self;
pub(crate) use shape::{ReturnedFuture, Shape, return_type};

use crate::attr::Attr;

pub(crate) struct Function<'a> {
    pub(crate) item: &'a FunctionItem,
    pub(crate) shape: Shape,
    /// What one attempt returns.
    pub(crate) output: Type,
    pub(crate) arguments: Vec<Argument>,
    /// The block of one attempt.
    pub(crate) body: Group,
    /// The tokens before and after the async block, in a function that returns or runs one.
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
        let (mut shape, output) = Shape::of(sig);
        let output = output::require_result(sig, output)?;
        let returns_future = matches!(shape, Shape::Boxed | Shape::Opaque);
        let (surround, mut body) = match shape {
            Shape::Async => (None, block.clone()),
            Shape::Blocking => match runtime::find_async_body(block, attr)? {
                Some((surround, body)) => {
                    shape = Shape::Opaque;
                    (Some(surround), body)
                }
                None => (None, block.clone()),
            },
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
        if let Some(surround) = surround.as_ref().filter(|_| returns_future) {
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
        for argument in arguments.iter().filter(|_| returns_future) {
            if argument.passing == Passing::InPlace {
                body = body::edit_rebinding(&body, &argument.local, |_| quote!());
            } else if argument.is_read_by(attr) {
                let allow = |statement| quote!(#[allow(unused_variables)] #statement);
                body = body::edit_rebinding(&body, &argument.local, allow);
            }
        }
        Ok(Self { item, shape, output, arguments, body, surround })
    }

    /// Whether the body uses some owned argument in place, through `no_clone`.
    pub(crate) fn works_in_place(&self) -> bool {
        self.arguments.iter().any(|it| it.passing == Passing::InPlace)
    }

    /// Whether each attempt takes the argument and hands it back. Beside a `no_clone` argument,
    /// every owned one goes along, so that they are dropped in order if the attempt is dropped.
    pub(crate) fn lends(&self, argument: &Argument) -> bool {
        argument.passing.is_lent() || (argument.passing.is_kept() && self.works_in_place())
    }

    pub(crate) fn has_argument(&self, name: &syn::Ident) -> bool {
        self.arguments.iter().any(|it| it.name == *name)
    }

    /// The signature without patterns, which each attempt binds for itself.
    pub(crate) fn outer_signature(&self) -> Signature {
        Argument::signature(&self.item.sig, &self.arguments)
    }
}
