//! Reads and edits types, patterns and constant expressions, with a small visitor for each job.
//!
//! Every visitor is a `VisitMut`, and those that only read walk a copy. That spares users the
//! build time of syn's `visit` feature, while `async-trait` and `tracing` turn on `visit-mut` anyway.
//! Those that need not look into an expression, such as an array's length, stop at it, so that the
//! walk of every statement and item is not compiled for them.

mod impl_trait;
mod lifetimes;
mod macro_arguments;
mod parameters;
mod paths;
mod segments;
mod self_type;
mod trait_objects;
mod variables;

pub(crate) use impl_trait::{has_impl_trait, inferable};
pub(crate) use lifetimes::{ELIDED, free_lifetimes, make_static};
pub(crate) use parameters::{parameter_in_expr, parameter_in_type, parameter_names};
pub(crate) use paths::{generic_arguments, last_segment, trait_bound, type_argument, ungroup};
pub(crate) use segments::has_segment;
pub(crate) use self_type::{find_bare_self, replace_self, requires_sized_self};
pub(crate) use trait_objects::borrows_trait_object;
pub(crate) use variables::{bindings, find_variable};
