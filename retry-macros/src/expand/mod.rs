//! Writes the call of a function: its annotation, its attempts and the code in its keys.

mod annotation;
mod attempts;
mod call;
mod error_type;
mod keys;
mod patterns;
mod plan;

pub(crate) use annotation::annotation;
pub(crate) use call::function;
pub(crate) use plan::{Cloning, Plan, cloner};
