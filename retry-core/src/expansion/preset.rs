//! What a preset's timeouts ask of a function. The macro cannot see them, so a constant decides.

use std::marker::PhantomData;

use super::keys::Convertible;
use super::probe::Probe;
use crate::options::Preset;
use crate::time::InlineSleep;

pub const fn has_timeout(preset: Preset) -> bool {
    preset.0.has_timeout()
}

/// Stands for a preset that has a timeout, or has none.
pub struct Timeout<const IS_SET: bool>;

impl Timeout<true> {
    #[inline]
    pub fn require_conversion<E: Convertible>(_: Probe<E>) {}

    #[inline]
    pub fn sleeper() -> PhantomData<InlineSleep> {
        PhantomData
    }
}

impl Timeout<false> {
    #[inline]
    pub fn require_conversion<E>(_: Probe<E>) {}

    #[inline]
    pub fn sleeper() -> PhantomData<()> {
        PhantomData
    }
}
