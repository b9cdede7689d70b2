//! The attribute on ordinary code. These tests are also built as edition 2021, and under
//! `clippy::pedantic` they show that the expansion raises no warning.

#![deny(warnings)]

mod arguments;
mod bodies;
mod client;
mod drop_order;
mod generics;
mod hygiene;
mod mocks;
mod other_macros;
mod receivers;
mod returned_futures;
mod runtimes;
mod spawning;
#[path = "../support/mod.rs"]
mod support;
mod trait_impls;
mod values;

type Reply<T> = Result<T, support::ApiError>;
