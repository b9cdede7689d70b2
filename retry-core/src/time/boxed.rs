//! The runtime's timer, on the heap.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::clock::Instant;
use super::sleep::InlineSleep;
use super::sleep::sleeper::Sleeper;
use super::spare::Spares;

/// Allocates the runtime's timer when it is first needed, which keeps a future small.
#[derive(Default)]
pub(crate) struct BoxedSleep(Option<Pin<Box<InlineSleep>>>);

impl BoxedSleep {
    #[inline]
    pub(super) fn has_allocated(&self) -> bool {
        self.0.is_some()
    }
}

impl Sleeper for BoxedSleep {
    const EXISTS: bool = InlineSleep::EXISTS;

    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let sleep = self.get_mut().0.get_or_insert_with(|| {
            if let Ok(Some(spare)) = SPARES.try_with(Spares::take) {
                return spare;
            }
            Box::into_pin(Box::default())
        });
        sleep.as_mut().poll_until(deadline, cx)
    }
}

thread_local! {
    static SPARES: Spares<InlineSleep> = const { Spares::new() };
}

impl Drop for BoxedSleep {
    fn drop(&mut self) {
        if let Some(sleep) = self.0.take() {
            _ = SPARES.try_with(|spares| spares.put(sleep));
        }
    }
}
