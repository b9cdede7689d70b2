//! The names of a policy's layers.

use std::fmt;

/// Where a field's value came from. A later layer wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PolicyLayer {
    /// No layer set the field.
    Default,
    /// The `#[method_retry(...)]` attribute.
    Annotation,
    /// A stub's options for all its methods.
    Stub,
    /// A stub's options for one method.
    Method,
    /// The attribute's `options = …`, or the options given to a closure, a layer or a builder.
    Options,
    /// One call's `.with_options(…)`, or one request's options.
    WithOptions,
}

impl fmt::Display for PolicyLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::Annotation => "annotation",
            Self::Stub => "stub options",
            Self::Method => "method options",
            Self::Options => "options",
            Self::WithOptions => "with_options",
        })
    }
}
