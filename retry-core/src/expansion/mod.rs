//! What the macros' output calls. None of it is public API.

#![allow(
    missing_docs,
    clippy::missing_errors_doc,
    clippy::missing_panics_doc,
    clippy::must_use_candidate,
    clippy::unnecessary_wraps,
    clippy::unused_self
)]

mod answers;
mod function;
mod keys;
mod lender;
mod names;
mod patterns;
mod probe;
mod returns;
mod search;
mod shape;

pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, f64, str};
pub use core::result::Result;
pub use core::time::Duration;
pub use core::{concat, module_path};
pub use std::boxed::Box;
pub use std::error::Error;
pub use std::sync::Arc;

pub use inventory;
pub use keys::{
    AsFailure, clone_argument, forge_argument, from_aborted, hint, map_aborted, millis, on_retry,
    retry_if, retry_while, seconds, to_options,
};
pub use names::{KnownNames, Name};
pub use patterns::{listed, suspect};
pub use returns::ReturnsResult;

pub use crate::annotation::{Annotation, Entry, blame};
pub use crate::driver::{BoxedCut, InlineCut, Question};
pub use crate::failure::Registration;
pub use crate::options::{Field, Fields};
pub use crate::policy::{Abilities, Timeouts};
pub use crate::stub::{MethodSite, StubOptions};
pub use probe::{Probe, probe_value};
