//! Lets a visitor into a macro call, whose arguments syn leaves as tokens.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, Macro, Token};

/// Visits the arguments if they read as types and lifetimes, as in `reply!(&'a str)`.
pub(super) fn visit_macro_arguments(visitor: &mut impl VisitMut, call: &mut Macro) {
    let parser = Punctuated::<GenericArgument, Token![,]>::parse_terminated;
    if let Ok(mut arguments) = call.parse_body_with(parser) {
        for argument in &mut arguments {
            visitor.visit_generic_argument_mut(argument);
        }
        call.tokens = arguments.into_token_stream();
    }
}
