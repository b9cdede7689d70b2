//! What the macros' output calls. None of it is public API.

#![allow(
    missing_docs,
    clippy::missing_errors_doc,
    clippy::missing_panics_doc,
    clippy::must_use_candidate,
    clippy::unnecessary_wraps,
    clippy::unused_self
)]

mod annotation;
mod bounds;
mod budget;
mod function;
mod hedge;
mod holders;
mod inspect;
mod key_hooks;
mod keys;
mod lender;
mod names;
mod patterns;
mod preset;
mod probe;
mod register;
mod returns;
mod timer;
mod unseen_anyhow;
mod values;

pub use core::option::Option::{self, None, Some};
pub use core::primitive::{bool, f64, str};
pub use core::result::Result;
pub use core::time::Duration;
pub use core::{concat, module_path};
pub use std::any::type_name;
pub use std::boxed::Box;
pub use std::error::Error;
pub use std::marker::PhantomData;
pub use std::sync::Arc;

#[cfg(feature = "config")]
pub use annotation::Unknown;
pub use annotation::annotation;
pub use budget::{OwnBudget, WithBudget, borrow_budget, clone_budget};
pub use function::Annotated;
pub use hedge::{borrow_hedge, clone_hedge};
pub use inspect::{AsFailure, variant_name, view};
pub use inventory;
pub use keys::FromAborted;
pub use lender::interruptible;
pub use names::{KnownNames, Name as HasName, NameOf, check_name};
pub use patterns::Derived;
pub use preset::{Timeout, has_timeout};
pub use probe::Probe;
pub use returns::ReturnsResult;
pub use timer::require_timer;
pub use values::{clone_argument, forge_argument, hint, millis, run, seconds, to_options};

#[cfg(feature = "config")]
pub use crate::config::ErrorType;
pub use crate::failure::{Carrier, Facts, Parked, Registration, Severity, TypePath};
#[cfg(feature = "config")]
pub use crate::options::ConfigLink;
pub use crate::options::{
    Annotation, Entry, Fields, Keys, PolicyField, blame, blame_preset, function_name,
};
pub use crate::session::Progress;
pub use crate::stub::{StubOptions, WrappedMethod};
pub use crate::time::InlineSleep;
