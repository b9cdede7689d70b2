//! The layers of a policy: an annotation, and run-time options in which any field may be unset.

mod annotation;
mod builder;
mod event;
mod fields;
mod jitter;
mod layer;
#[cfg(feature = "config")]
mod link;
mod name;
mod names;
mod preset;
mod rules;
mod settings;
mod shared;
mod table;
mod value;

pub use annotation::{Annotation, Entry, Keys};
pub use builder::RetryOptionsBuilder;
pub use event::RetryEvent;
pub(crate) use fields::FirstLimits;
pub use fields::{Fields, PolicyField};
pub use jitter::Jitter;
pub(crate) use layer::Origin;
pub use layer::PolicyLayer;
#[cfg(feature = "config")]
pub use link::ConfigLink;
#[cfg(feature = "config")]
pub(crate) use link::Summary;
pub use name::function_name;
pub(crate) use names::Names;
pub use preset::Preset;
pub use rules::{Fault, blame, blame_preset};
pub use settings::RetrySettings;
pub use shared::RetryOptions;
pub(crate) use table::with_fields;
#[cfg(feature = "serde")]
pub(crate) use value::{Kind, Value};
