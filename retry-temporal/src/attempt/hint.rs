//! A workflow's hint above `maximum_interval`. The server cuts such a wait down to that cap, so
//! the failing run waits the rest on a timer.

use std::time::{Duration, SystemTime};

use temporalio_sdk::{TimerResult, WorkflowContext, WorkflowContextView};

use super::verdict::Verdict;
use crate::policy::LONGEST;

/// Marks a run that chose by the server's deadlines. Histories hold this text.
const DEADLINES_PATCH: &str = "method-retry-deadlines";

/// Waits for as much of `wait` as the server will not, if there is time, and gives the verdict on
/// what remains.
pub(super) async fn wait_above_cap<W>(ctx: &WorkflowContext<W>, wait: Duration) -> Verdict {
    let info = ctx.info();
    let cap = info.retry_policy().and_then(|policy| policy.maximum_interval());
    let Some(cap) = cap.filter(|cap| *cap < wait) else {
        return Verdict::Wait(wait);
    };
    let rest = wait.saturating_sub(cap);
    let reaches = |wait: Duration, deadline: Option<SystemTime>| {
        (deadline.zip(ctx.workflow_time()))
            .is_some_and(|(deadline, now)| wait >= deadline.duration_since(now).unwrap_or_default())
    };
    let mut stop = if reaches(wait, execution_deadline(&info)) {
        Some(Verdict::Expired)
    } else {
        reaches(rest, run_deadline(&info, backoff(&info))).then_some(Verdict::HintTooLong(wait))
    };

    // A history without the marker chose by the run timeout alone, with no allowance for the
    // backoff. Its replay must start a timer exactly where it did.
    let stopped_unmarked = reaches(rest, run_deadline(&info, Duration::ZERO));
    if stop.is_some() != stopped_unmarked && !ctx.patched(DEADLINES_PATCH) {
        stop = stopped_unmarked.then_some(Verdict::HintTooLong(wait));
    }

    match stop {
        Some(verdict) => verdict,
        None if ctx.timer(rest.min(LONGEST)).await == TimerResult::Cancelled => Verdict::Cancelled,
        None => Verdict::Wait(cap),
    }
}

/// The end of the time that all runs share.
fn execution_deadline(info: &WorkflowContextView) -> Option<SystemTime> {
    let deadline = SystemTime::try_from(info.raw().workflow_execution_expiration_time?).ok();
    // The server reads the epoch as no deadline.
    deadline.filter(|deadline| *deadline > SystemTime::UNIX_EPOCH)
}

/// A run starts before its backoff, and its timeout counts from the end of it.
fn run_deadline(info: &WorkflowContextView, backoff: Duration) -> Option<SystemTime> {
    let timeout = info.run_timeout().filter(|timeout| !timeout.is_zero())?;
    info.start_time()?.checked_add(backoff)?.checked_add(timeout)
}

/// How long the server held this run back. Despite its name, the field is set for a retry too.
fn backoff(info: &WorkflowContextView) -> Duration {
    let backoff = info.raw().cron_schedule_to_schedule_interval;
    backoff.and_then(|backoff| backoff.try_into().ok()).unwrap_or_default()
}
