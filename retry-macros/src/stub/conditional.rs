//! Settles each `#[cfg]` on a generic parameter before the stub is written.
//!
//! A stub passes the parameters on, as in `method::<T>()`, where Rust allows no `#[cfg]`. A macro
//! cannot evaluate the condition. So it writes the trait once for each outcome, and the compiler
//! expands the one that holds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, GenericParam, Generics, ItemTrait};

/// Both versions of the trait under `attribute`, for the first condition on a generic parameter.
pub(super) fn split_on_cfg(item: &ItemTrait, attribute: &TokenStream) -> Option<TokenStream> {
    let (mut enabled, mut disabled) = (item.clone(), item.clone());
    let mut visitor = Assume { condition: None, holds: true };
    visitor.visit_item_trait_mut(&mut enabled);
    let condition = visitor.condition.clone()?;
    visitor.holds = false;
    visitor.visit_item_trait_mut(&mut disabled);
    Some(quote! {
        #[cfg(#condition)] #attribute #enabled
        #[cfg(not(#condition))] #attribute #disabled
    })
}

/// Edits generic parameters as the compiler would, given the outcome of one condition.
struct Assume {
    /// The first that the visitor meets.
    condition: Option<TokenStream>,
    holds: bool,
}

impl Assume {
    fn settles(&mut self, attribute: &Attribute) -> bool {
        let cfg = attribute.meta.require_list().ok().filter(|it| it.path.is_ident("cfg"));
        cfg.is_some_and(|cfg| {
            let condition = self.condition.get_or_insert_with(|| cfg.tokens.clone());
            condition.to_string() == cfg.tokens.to_string()
        })
    }
}

impl VisitMut for Assume {
    fn visit_generics_mut(&mut self, generics: &mut Generics) {
        for mut param in std::mem::take(&mut generics.params) {
            let attributes = match &mut param {
                GenericParam::Lifetime(it) => &mut it.attrs,
                GenericParam::Type(it) => &mut it.attrs,
                GenericParam::Const(it) => &mut it.attrs,
            };
            let settled = attributes.extract_if(.., |it| self.settles(it)).count();
            if settled == 0 || self.holds {
                generics.params.push(param);
            }
        }
    }

    /// The stub has no part in a default body or value.
    fn visit_block_mut(&mut self, _: &mut Block) {}
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}
