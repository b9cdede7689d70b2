//! A call with its types erased.

use super::Operation;
use crate::RetryOptions;
use crate::policy::Layers;

/// Where a call holds its run-time options. Without `options = …` it takes no room.
pub trait OptionsSlot {
    const MAY_HOLD: bool = true;

    fn get(&self) -> Option<&RetryOptions>;
}

impl OptionsSlot for () {
    const MAY_HOLD: bool = false;

    #[inline(always)]
    fn get(&self) -> Option<&RetryOptions> {
        None
    }
}

impl OptionsSlot for RetryOptions {
    #[inline(always)]
    fn get(&self) -> Option<&RetryOptions> {
        Some(self)
    }
}

impl OptionsSlot for &RetryOptions {
    #[inline(always)]
    fn get(&self) -> Option<&RetryOptions> {
        Some(self)
    }
}

impl<S: OptionsSlot> OptionsSlot for Option<S> {
    #[inline(always)]
    fn get(&self) -> Option<&RetryOptions> {
        self.as_ref()?.get()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) layers: Layers<'a>,
    pub(super) can_repeat: bool,
    name: Option<fn() -> &'static str>,
}

impl<'a> Site<'a> {
    #[inline(always)]
    pub(super) fn new<O: Operation>(operation: &O, layers: Layers<'a>) -> Self {
        Self { layers, can_repeat: operation.can_repeat(), name: O::NAME }
    }

    pub(super) fn function(&self) -> &'static str {
        self.name.map_or(self.layers.annotation.function, |name| name())
    }
}
