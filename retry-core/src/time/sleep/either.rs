//! The choice between two timers, in a program that has both.

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tokio::runtime::Handle;

use super::portable::PortableSleep;
use super::sleeper::Sleeper;
use super::tokio::TokioSleep;
use crate::rare::Rare;
use crate::time::clock::Instant;

pin_project! {
    /// Tokio's timer inside a tokio runtime, and futures-timer's elsewhere.
    #[derive(Default)]
    pub struct EitherSleep {
        #[pin]
        tokio: TokioSleep,
        // Boxed, so that the feature adds little to the futures of those who use tokio.
        portable: Rare<Option<Box<PortableSleep>>>,
    }
}

impl Sleeper for EitherSleep {
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        // Each poll asks again, since a future can move between executors.
        if Handle::try_current().is_ok() {
            this.tokio.poll_until(deadline, cx)
        } else {
            Pin::new(&mut **this.portable.get_or_insert_default()).poll_until(deadline, cx)
        }
    }
}
