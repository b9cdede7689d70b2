//! Randomised waits.

use std::fmt;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// How a wait is randomised, so that clients that failed together do not retry together.
///
/// It is applied after `maximum_interval`, and only shortens the computed wait. A server's hint is
/// spread the other way, from the hint to 1.2 times it.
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
    pub(crate) fn shorten(self, wait: Duration, draw: f64) -> Duration {
        let range = match self {
            Self::None => return wait,
            Self::Full => wait,
            Self::Equal => wait / 2,
        };
        wait.saturating_sub(share(range, 1.0 - draw))
    }

    /// Lengthens a server's hint by up to a fifth, and by no more than `room`.
    pub(crate) fn spread(self, hint: Duration, room: Option<Duration>, draw: f64) -> Duration {
        if self == Self::None {
            return hint;
        }
        hint.saturating_add(share((hint / 5).min(room.unwrap_or(Duration::MAX)), draw))
    }

    /// A draw for the wait after `attempt`. The same seed and attempt give the same draw.
    pub(crate) fn draw(seed: Option<u64>, attempt: u32) -> f64 {
        // The multiplier keeps neighbouring seeds from sharing draws.
        let seed = seed.unwrap_or_else(random_seed)
            ^ u64::from(attempt).wrapping_mul(0xD134_2543_DE82_EF95);
        Xoshiro256PlusPlus::seed_from_u64(seed).random()
    }
}

/// The standard library keys each `RandomState` from the operating system.
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
fn random_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(0)
}

/// In a browser `RandomState` has fixed keys, which would give every client the same waits.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
fn random_seed() -> u64 {
    js_sys::Math::random().to_bits()
}

fn share(whole: Duration, fraction: f64) -> Duration {
    let part = Duration::try_from_secs_f64(whole.as_secs_f64() * fraction.clamp(0.0, 1.0));
    part.map_or(whole, |part| part.min(whole))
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
