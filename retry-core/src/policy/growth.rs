//! Exponential growth that is exact where it can be and never overflows.

#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    clippy::float_cmp,
    reason = "casts from floats saturate, and whole factors are told apart on purpose"
)]

use std::time::Duration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// `initial × factor^steps`, to the nearest nanosecond and at most `cap`.
#[inline]
pub(super) fn grow(initial: Duration, factor: f64, steps: u32, cap: Duration) -> Duration {
    // Doubling is the default, and a shift saves it 80 instructions.
    let doubles = factor == 2.0 && steps < u32::BITS;
    cap.min(if doubles {
        initial.saturating_mul(1 << steps)
    } else {
        scale(initial, factor, steps)
    })
}

fn scale(initial: Duration, factor: f64, steps: u32) -> Duration {
    if steps == 0 || factor == 1.0 || initial.is_zero() {
        return initial;
    }
    let nanos = initial.as_nanos();
    let whole = factor as u32;
    let grown = if f64::from(whole) == factor {
        nanos.saturating_mul(u128::from(whole).saturating_pow(steps))
    } else {
        nanos.max((nanos as f64 * factor.powf(f64::from(steps))).round() as u128)
    };
    let subsecond = (grown % NANOS_PER_SECOND) as u32;
    u64::try_from(grown / NANOS_PER_SECOND)
        .map_or(Duration::MAX, |seconds| Duration::new(seconds, subsecond))
}
