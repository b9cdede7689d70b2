//! What an error says about being retried.

mod application;
mod boxed_report;
mod carrier;
mod chain;
mod class;
mod definition;
mod inspect;
mod path;
mod registry;
mod report;
mod standard;
#[cfg(not(feature = "anyhow"))]
mod unseen_anyhow;

pub use application::{ApplicationFailure, Cancelled};
pub use carrier::Carrier;
pub(crate) use carrier::causes;
pub(crate) use chain::speak_for;
pub use chain::{Chain, Link, find_failure};
pub use class::{FailureClass, Flags, Severity};
pub(crate) use definition::plain_error;
pub use definition::{Facts, Failure, Parked, View, park};
pub use inspect::*;
pub use path::TypePath;
pub(crate) use path::{OwnedName, without_generics};
pub(crate) use registry::register;
pub use registry::{Holder, Registration};
