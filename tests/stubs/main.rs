//! `#[method_retry]` on traits. These tests are also built as edition 2021.

#![deny(warnings)]

mod boxed;
mod conditional;
mod constants;
mod methods;
mod mocks;
mod options;
mod payments;
mod signatures;
mod store;
#[path = "../support/mod.rs"]
mod support;

type Reply<T> = Result<T, support::ApiError>;
