//! With no runtime, async code is refused when it is compiled.

use std::pin::Pin;
use std::task::{Context, Poll};

use super::sleeper::Sleeper;
use crate::time::clock::Instant;

/// Takes the place of a timer, so that the drivers need no conditions of their own.
#[derive(Default)]
pub struct MissingSleep;

impl Sleeper for MissingSleep {
    const EXISTS: bool = false;

    fn poll_until(self: Pin<&mut Self>, _: &Instant, _: &mut Context<'_>) -> Poll<()> {
        unreachable!("`Timer::poll` fails the build")
    }
}
