//! The names of a policy's layers.

use std::fmt;

/// Where a field's value came from. A later layer wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PolicyLayer {
    /// No layer set the field.
    Default,
    /// The attribute's [`Preset`](crate::Preset).
    Preset,
    /// The `#[method_retry(...)]` attribute.
    Annotation,
    /// The installed `RetryConfig`. The policy [names the selector](crate::RetryPolicy::selector_of).
    Config,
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
            Self::Preset => "preset",
            Self::Annotation => "annotation",
            Self::Config => "config",
            Self::Stub => "stub options",
            Self::Method => "method options",
            Self::Options => "options",
            Self::WithOptions => "with_options",
        })
    }
}

/// A layer, with the selector if it is the config.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) layer: PolicyLayer,
    pub(crate) selector: Option<&'a str>,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.layer.fmt(f)?;
        self.selector.iter().try_for_each(|selector| write!(f, " `{selector}`"))
    }
}
