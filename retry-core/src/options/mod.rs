//! Run-time options: one layer of a policy, in which any field may be unset.

mod builder;
mod fields;
mod jitter;
mod names;
mod summary;
mod validate;

use std::fmt;
use std::sync::Arc;

pub use builder::RetryOptionsBuilder;
pub use fields::{Field, Fields};
pub use jitter::Jitter;
pub(crate) use names::Names;
pub(crate) use summary::{Start, Summary, sooner};
pub use validate::Fault;

/// Run-time retry settings. Each field that is set wins over the annotation; the rest fall through.
///
/// Clones share their storage.
#[derive(Clone)]
pub struct RetryOptions(Arc<Built>);

struct Built {
    values: RetryOptionsBuilder,
    summary: Summary,
}

impl RetryOptions {
    /// Starts with every field unset.
    pub fn builder() -> RetryOptionsBuilder {
        RetryOptionsBuilder::default()
    }

    /// Starts with the fields of these options.
    pub fn to_builder(&self) -> RetryOptionsBuilder {
        self.values().clone()
    }

    /// Combines two layers. Field by field, `above` wins where it is set.
    #[must_use]
    pub fn merge(&self, above: &Self) -> Self {
        self.values().merge(above.values()).build()
    }

    #[inline]
    pub(crate) fn values(&self) -> &RetryOptionsBuilder {
        &self.0.values
    }

    #[inline]
    pub(crate) fn summary(&self) -> &Summary {
        &self.0.summary
    }
}

impl From<RetryOptionsBuilder> for RetryOptions {
    fn from(values: RetryOptionsBuilder) -> Self {
        let summary = values.fields.summary();
        Self(Arc::new(Built { values, summary }))
    }
}

impl Default for RetryOptions {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl PartialEq for RetryOptions {
    fn eq(&self, other: &Self) -> bool {
        self.values() == other.values()
    }
}

impl fmt::Debug for RetryOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values();
        let mut out = f.debug_struct("RetryOptions");
        for field in Field::ALL {
            if values.fields.is_set(field) {
                let value = values.fields.describe(field);
                out.field(field.name(), &format_args!("{value}"));
            }
        }
        if values.names.replaces {
            out.field("do_not_retry", &values.names.list);
        } else if values.names.is_set() {
            out.field("also_do_not_retry", &values.names.list);
        }
        if let Some(seed) = &values.jitter_seed {
            out.field("jitter_seed", seed);
        }
        if let Some(budget) = &values.budget {
            out.field("budget", budget);
        }
        if let Some(hook) = &values.on_retry {
            out.field("on_retry", hook);
        }
        out.finish()
    }
}
