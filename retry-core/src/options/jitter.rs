//! Randomised waits.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// How a wait is randomised, so that clients that failed together do not retry together.
///
/// Jitter is applied after `maximum_interval`, and only ever shortens a wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Jitter {
    /// The computed wait, exactly.
    #[default]
    None,
    /// Anywhere from zero to the computed wait.
    Full,
    /// Anywhere from half the computed wait to all of it.
    Equal,
}

impl Jitter {
    /// Places the wait in its range: `draw` 0 is the bottom and 1 is the top.
    pub(crate) fn apply(self, wait: Duration, draw: f64) -> Duration {
        let range = match self {
            Self::None => return wait,
            Self::Full => wait,
            Self::Equal => wait / 2,
        };
        let cut = Duration::try_from_secs_f64(range.as_secs_f64() * (1.0 - draw.clamp(0.0, 1.0)));
        wait.saturating_sub(cut.map_or(range, |cut| cut.min(range)))
    }

    /// A draw for the wait after `attempt`. The same seed and attempt give the same draw.
    pub(crate) fn draw(seed: Option<u64>, attempt: u32) -> f64 {
        let seed = match seed {
            // The multiplier keeps neighbouring seeds from sharing draws.
            Some(seed) => seed ^ u64::from(attempt).wrapping_mul(0xD134_2543_DE82_EF95),
            // The standard library keys each `RandomState` from the operating system.
            None => RandomState::new().hash_one(attempt),
        };
        Xoshiro256PlusPlus::seed_from_u64(seed).random()
    }
}

impl fmt::Display for Jitter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Full => "full",
            Self::Equal => "equal",
        })
    }
}
