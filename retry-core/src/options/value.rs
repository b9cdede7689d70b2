//! The value of any timing field, for code that treats all the fields alike.

use std::fmt;
use std::time::Duration;

use super::jitter::Jitter;

/// A limit of `None` is switched off.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    Wait(Duration),
    Factor(f64),
    Count(Option<u32>),
    /// Above zero.
    TimeLimit(Option<Duration>),
    /// A bound on another field.
    TimeCap(Option<Duration>),
    Jitter(Jitter),
}

/// A [`Value`] without the value.
#[cfg(feature = "serde")]
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Wait,
    Factor,
    Count,
    TimeLimit,
    TimeCap,
    Jitter,
}

impl Value {
    /// Whether a field of this kind can have this value, whatever the other fields are.
    pub(super) const fn is_allowed(self) -> bool {
        match self {
            Self::Factor(factor) => factor >= 1.0 && factor < f64::INFINITY,
            Self::Count(Some(count)) => count > 0,
            Self::TimeLimit(Some(limit)) => !limit.is_zero(),
            _ => true,
        }
    }
}

/// What to say when the field `$name`, of this kind, has a value that is not allowed.
macro_rules! rule {
    (Factor $name:ident) => {
        concat!("`", stringify!($name), "` must be finite and at least 1; 1 gives no growth")
    };
    (Count $name:ident) => {
        concat!(
            "`",
            stringify!($name),
            "` counts the first attempt: write 1 for no retries, or leave it out for no limit"
        )
    };
    (TimeLimit $name:ident) => {
        concat!(
            "`",
            stringify!($name),
            "` must be above zero: leave it out or switch it off for no limit"
        )
    };
    ($other:ident $name:ident) => {
        ""
    };
}
pub(super) use rule;

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wait(time) | Self::TimeLimit(Some(time)) | Self::TimeCap(Some(time)) => {
                write!(f, "{time:?}")
            }
            Self::Factor(factor) => factor.fmt(f),
            Self::Count(Some(count)) => count.fmt(f),
            Self::Count(None) => f.write_str("unlimited"),
            Self::TimeLimit(None) | Self::TimeCap(None) => f.write_str("off"),
            Self::Jitter(jitter) => jitter.fmt(f),
        }
    }
}
