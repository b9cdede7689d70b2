//! The layers of a policy: an annotation, and run-time options in which any field may be unset.

mod annotation;
mod builder;
mod event;
mod fields;
mod jitter;
mod layer;
mod names;
mod rules;
mod settings;
mod shared;
mod table;
mod value;

pub use annotation::{Annotation, Entry, Keys, Name};
pub use builder::RetryOptionsBuilder;
pub use event::RetryEvent;
pub use fields::{Fields, PolicyField};
pub use jitter::Jitter;
pub use layer::PolicyLayer;
pub(crate) use names::Names;
pub use rules::{Fault, blame};
pub use settings::RetrySettings;
pub use shared::RetryOptions;
pub(crate) use table::with_fields;
#[cfg(feature = "serde")]
pub(crate) use value::{Kind, Value};
