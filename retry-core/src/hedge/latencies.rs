//! Learns the delay from how long recent first copies took.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU64};
use std::time::Duration;

/// The part of the allowed load that the delay aims for. The rest absorbs runs of slow replies.
const AIM: f64 = 0.8;
/// The window is long enough to hold this many latencies above the delay.
const TAIL_SAMPLES: f64 = 16.0;
const SHORTEST_WINDOW: usize = 512;
const LONGEST_WINDOW: usize = 32_768;
/// The delay is learnt afresh this many times a window.
const REFRESHES: usize = 4;
/// With fewer latencies than this there is no delay.
const FEWEST_SAMPLES: u32 = 32;
const UNKNOWN: u64 = u64::MAX;

// A slot holds a bucket in its low byte, and these flags.
/// The copy ended, and the bucket is its latency.
const ENDED: u16 = 1 << 8;
/// The copy was dropped after that time, so it would have taken longer.
const DROPPED: u16 = 1 << 9;
/// A running copy will write the slot.
const CLAIMED: u16 = 1 << 10;

/// A ring of the latest latencies.
///
/// A copy claims its slot when it starts, and the ring is read when one starts. Whether a latency
/// counts therefore never depends on how long it was, however many calls run at once.
pub(super) struct Latencies {
    /// Their number is a power of two.
    slots: Box<[AtomicU16]>,
    /// The share of first copies that should outlast the delay.
    tail: f64,
    delay_nanos: AtomicU64,
}

impl Latencies {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
    pub(super) fn new(extra_load: f64) -> Self {
        let tail = extra_load * AIM;
        let window = ((TAIL_SAMPLES / tail) as usize).clamp(SHORTEST_WINDOW, LONGEST_WINDOW);
        let slots = (0..window.next_power_of_two()).map(|_| 0.into()).collect();
        Self { slots, tail, delay_nanos: UNKNOWN.into() }
    }

    #[inline]
    pub(super) fn delay(&self) -> Option<Duration> {
        let nanos = self.delay_nanos.load(Relaxed);
        (nanos != UNKNOWN).then(|| Duration::from_nanos(nanos))
    }

    /// Claims the slot of attempt `index`, unless an earlier attempt still holds it.
    #[inline]
    pub(super) fn claim(&self, index: u64) -> bool {
        let refresh_mask = (self.slots.len() / REFRESHES - 1) as u64;
        // The powers of two give a new hedge its first delay sooner.
        if index & refresh_mask == 0 || index.is_power_of_two() {
            self.refresh();
        }
        // If two attempts claim a slot at once, both write it, which loses only one latency.
        let slot = self.slot(index);
        let held = slot.load(Relaxed);
        let is_free = held & CLAIMED == 0;
        if is_free {
            slot.store(held | CLAIMED, Relaxed);
        }
        is_free
    }

    /// Fills a claimed slot with the time after which the copy ended or was dropped.
    #[inline]
    pub(super) fn record(&self, index: u64, ran: Duration, has_ended: bool) {
        let flag = if has_ended { ENDED } else { DROPPED };
        self.slot(index).store(u16::from(bucket(ran)) | flag, Relaxed);
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "only the low bits count")]
    fn slot(&self, index: u64) -> &AtomicU16 {
        &self.slots[index as usize & (self.slots.len() - 1)]
    }

    #[cold]
    fn refresh(&self) {
        // A histogram of the slots' values: 256 buckets each for empty, ended and dropped.
        let mut counts = [0_u16; CLAIMED as usize];
        for slot in &self.slots {
            counts[usize::from(slot.load(Relaxed) % CLAIMED)] += 1;
        }
        let with = |flag: u16| &counts[flag.into()..][..256];
        if let Some(bucket) = quantile(with(ENDED), with(DROPPED), self.tail) {
            self.delay_nanos.store(upper_nanos(bucket), Relaxed);
        }
    }
}

/// The first bucket that at most `tail` of the copies outlast, by the Kaplan-Meier estimate: a
/// dropped copy counts among the running ones until it was dropped, and never as having ended.
///
/// If too few ended to tell, it is the last bucket in use, which is a lower bound.
fn quantile(ended: &[u16], dropped: &[u16], tail: f64) -> Option<u8> {
    let mut running: u32 = ended.iter().chain(dropped).map(|&count| u32::from(count)).sum();
    if running < FEWEST_SAMPLES {
        return None;
    }
    let mut outlasting = 1.0;
    let buckets = (0..=u8::MAX).zip(ended.iter().zip(dropped));
    for (bucket, (&ended, &dropped)) in buckets.filter(|(_, counts)| *counts != (&0, &0)) {
        outlasting *= 1.0 - f64::from(ended) / f64::from(running);
        running -= u32::from(ended + dropped);
        if outlasting <= tail || running == 0 {
            return Some(bucket);
        }
    }
    None
}

/// A bucket is the exponent and the top three mantissa bits of the time as an `f32` of seconds.
/// That gives eight to each doubling, from 4 µs to four hours.
const BUCKET_SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - 3;
const FIRST_BUCKET: u32 = (1.0_f32 / 262_144.0).to_bits() >> BUCKET_SHIFT;

#[inline]
fn bucket(time: Duration) -> u8 {
    let bucket = (time.as_secs_f32().to_bits() >> BUCKET_SHIFT).saturating_sub(FIRST_BUCKET);
    bucket.try_into().unwrap_or(u8::MAX)
}

/// The time at which the next bucket starts.
fn upper_nanos(bucket: u8) -> u64 {
    let seconds = f32::from_bits((FIRST_BUCKET + u32::from(bucket) + 1) << BUCKET_SHIFT);
    Duration::from_secs_f32(seconds).as_nanos().try_into().unwrap_or(UNKNOWN)
}
