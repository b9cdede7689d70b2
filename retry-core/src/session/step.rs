//! What a session answers.

use std::time::Duration;

use super::attempt::Attempt;
use crate::error::Aborted;
use crate::policy::StopReason;

/// What a driver does next.
pub(crate) enum Step<End> {
    Attempt(Attempt),
    /// Wait, and then ask again.
    Wait(Duration),
    Stop(End),
}

/// Why a call ends, and after how many attempts.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) reason: StopReason,
    pub(super) attempts: u32,
}

/// How a call ends while no attempt is running.
pub(super) struct StopBetween {
    pub(super) stop: Stop,
    /// `None` if the call returns the result that it kept.
    pub(super) aborted: Option<Aborted>,
}

/// The wait that follows a failure.
pub(super) struct Wait {
    pub(super) duration: Duration,
    /// The call could end with no further attempt, and so must keep this result.
    pub(super) may_end_call: bool,
}
