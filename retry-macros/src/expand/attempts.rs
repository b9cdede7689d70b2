//! Writes the closure that starts one attempt.
//!
//! It owns the arguments, and gives each attempt fresh copies. What cannot be copied is lent: the
//! attempt takes it by value and hands it back with its result, so no future borrows from the
//! closure and the loop can live in the library.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::plan::Plan;
use crate::function::{Argument, Passing, Shape};
use crate::tokens::local;

/// The statements that give an attempt its arguments, by where they run.
#[derive(Default)]
struct Bindings {
    /// In the closure, which owns the originals.
    copies: TokenStream,
    /// Around the body, once the attempt holds what is lent.
    reborrows: TokenStream,
    /// At the top of the body.
    inside: TokenStream,
}

impl Plan<'_> {
    /// Last to first, so that a tuple of them drops in the order of a function's arguments.
    pub(super) fn lent(&self) -> impl Iterator<Item = &Argument> {
        self.function.arguments.iter().rev().filter(|it| self.function.lends(it))
    }

    /// An expression that gives the library the lent arguments and the closure.
    pub(super) fn attempts(&self) -> TokenStream {
        let private = self.private();
        let [returns, attempt, result] = ["__returns", "__attempt", "__result"].map(local);
        let body = &self.function.body;
        let body = quote!(#[allow(unused_braces)] #body);
        let in_place = self.function.works_in_place();
        let Bindings { copies, reborrows, inside } = self.bindings(in_place);
        let lent: Vec<_> = self.lent().map(holder).collect();
        let originals = self.lent().map(|argument| {
            let (original, cfgs) = (&argument.local, argument.cfgs());
            if cfgs.is_empty() {
                return quote!(#original);
            }
            // Configured out, the block is empty and the argument is `()`.
            quote!({ #(#cfgs)* { #original } })
        });

        let started = if self.function.shape == Shape::Blocking {
            let run = quote!({ #reborrows #returns.run(|| { #inside #body }) });
            if lent.is_empty() {
                run
            } else {
                quote!(let #result = #run; (#private::Some(#result), (#(#lent,)*)))
            }
        } else {
            let capture = (!in_place).then(|| quote!(move));
            // The `return` fixes the block's type, which `?` and coercions need.
            let future =
                quote!(async #capture { if false { return #returns.typed(); } #inside #body });
            if lent.is_empty() {
                self.sole_future.clone().unwrap_or(future)
            } else {
                // A block drops what it captures in the order of first mention.
                quote!(async move {
                    #(let _ = &#lent;)*
                    let #result = { #reborrows #private::interruptible(#future) }.await;
                    (#result, (#(#lent,)*))
                })
            }
        };
        // Locals drop last to first, as when a blocking attempt panics.
        let tuple = local("__lent");
        let mut unpack = TokenStream::new();
        for (position, argument) in self.lent().enumerate() {
            let (holder, position) = (holder(argument), syn::Index::from(position));
            unpack = quote!(#[allow(unused_mut)] let mut #holder = #tuple.#position; #unpack);
        }
        let lender =
            if lent.is_empty() { quote!(()) } else { quote!(#private::Some((#(#originals,)*))) };
        quote! {
            #returns.body(#lender, move |#attempt, #tuple| { #unpack #copies #started })
        }
    }

    /// Whether each attempt is an async block around the body.
    fn has_async_block(&self) -> bool {
        let is_sole_future = self.sole_future.is_some() && self.lent().next().is_none();
        self.function.shape != Shape::Blocking && !is_sole_future
    }

    /// With `in_place` the body borrows from its surroundings, so it must take its copies itself.
    fn bindings(&self, in_place: bool) -> Bindings {
        let mut bindings = Bindings::default();
        // The closure drops the originals in the order of first mention.
        for argument in self.function.arguments.iter().rev() {
            if argument.passing.is_kept() && !self.function.lends(argument) {
                let (local, cfgs) = (&argument.local, argument.cfgs());
                bindings.copies.extend(quote!(#(#cfgs)* let _ = &#local;));
            }
        }
        for (position, argument) in self.function.arguments.iter().enumerate() {
            let Argument { local, pattern, attrs, .. } = argument;
            let (holder, cfgs) = (holder(argument), argument.cfgs());
            let (value, place) = match argument.passing {
                Passing::Shared if local == "self" => continue,
                Passing::Outside | Passing::Ignored => continue,
                // A unique borrow needs only `Send` of it, where a shared one would need `Sync`.
                Passing::InPlace => {
                    bindings.inside.extend(quote!(#(#cfgs)* let _ = &mut #local;));
                    continue;
                }
                Passing::Shared => (quote!(#local), &mut bindings.copies),
                Passing::Cloned => {
                    let original = if self.function.lends(argument) { &holder } else { local };
                    (self.clone_of(argument, original), &mut bindings.copies)
                }
                Passing::Mutable => (quote!(&mut *#holder), &mut bindings.reborrows),
                Passing::Pinned => (quote!(#holder.as_mut()), &mut bindings.reborrows),
                Passing::OptionalMutable => {
                    (quote!(#holder.as_deref_mut()), &mut bindings.reborrows)
                }
            };
            // The body need not use an argument that is there for the attribute.
            let mut allow = TokenStream::new();
            if argument.is_read_by(self.attr) {
                allow.extend(quote!(#[allow(unused_variables)]));
            }
            // Nor need it use `self`, whose new name starts with an underscore.
            if argument.name == "self" {
                allow.extend(quote!(#[allow(clippy::no_effect_underscore_binding)]));
            }
            // An async block captures only the fields that it reads. So it takes a clone by a new
            // name and rebinds it, as an `async fn` does, which keeps it whole until the end.
            let is_rebound = argument.passing == Passing::Cloned && self.has_async_block();
            if argument.is_named && !in_place && !is_rebound {
                place.extend(quote!(#(#attrs)* #allow let #pattern = #value;));
            } else {
                let fresh = format_ident!("__fresh{position}", span = Span::mixed_site());
                place.extend(quote!(#(#cfgs)* let #fresh = #value;));
                bindings.inside.extend(quote!(#(#attrs)* #allow let #pattern = #fresh;));
            }
        }
        if let Some(name) = &self.attr.attempt {
            let attempt = local("__attempt");
            bindings.copies.extend(quote!(let #name = #attempt;));
        }
        bindings
    }
}

/// The variable in which an attempt holds a lent argument.
pub(super) fn holder(argument: &Argument) -> Ident {
    match argument.passing {
        Passing::InPlace => argument.local.clone(),
        _ => format_ident!("__lent_{}", argument.name, span = Span::mixed_site()),
    }
}
