//! A6's rules for when a retry is sent: jitter, pushback and throttling.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tonic::Status;

use super::throttle::Throttle;
use crate::failure::FailureClass;
use crate::options::{PolicyField, PolicyLayer};
use crate::policy::RetryPolicy;
use crate::protocol::tonic::{pushback, server_forbids_retry};
use crate::session::Pace;

/// A backoff is lengthened or shortened by up to this share.
const JITTER: f64 = 0.2;

/// The state of those rules in one call.
pub(super) struct Pacing {
    throttle: Option<Arc<Throttle>>,
    /// The policy is a service config's, which has A6's jitter.
    has_jitter: bool,
    /// What the server said of the attempt that has just failed.
    pushback: Pushback,
    /// The turn after which the backoff started again.
    reset_turn: u32,
}

#[derive(Default, PartialEq)]
enum Pushback {
    #[default]
    None,
    Wait,
    Stop,
}

impl Pacing {
    pub(super) fn new(throttle: Option<Arc<Throttle>>, has_jitter: bool) -> Self {
        Self { throttle, has_jitter, pushback: Pushback::None, reset_turn: 0 }
    }

    /// Notes the status with which the server failed an attempt.
    pub(super) fn note(&mut self, status: &Status) {
        self.pushback = match pushback(status) {
            Some(_) => Pushback::Wait,
            None if server_forbids_retry(status) => Pushback::Stop,
            None => Pushback::None,
        };
    }

    pub(super) fn pace(&mut self, policy: &RetryPolicy, turn: u32, class: FailureClass) -> Pace {
        let pushback = mem::take(&mut self.pushback);
        let is_final = matches!(class, FailureClass::NonRetryable | FailureClass::Cancelled);
        // A method that is sent once has no retryable codes.
        let is_retryable = !is_final && policy.maximum_attempts() != Some(1);
        if let Some(throttle) = &self.throttle
            && (is_retryable || pushback == Pushback::Stop)
        {
            throttle.record_failure();
            if !throttle.allows_retry() {
                return Pace::Throttled;
            }
        }
        if pushback == Pushback::Wait {
            self.reset_turn = turn;
            // The pushback is the failure's hint, and so the whole wait.
            return Pace::Backoff(Duration::ZERO);
        }
        // `reset_after` takes the turns back to 1.
        self.reset_turn = self.reset_turn.min(turn - 1);
        let backoff = policy.fields.backoff(turn - self.reset_turn);
        if !self.has_jitter || policy.layer_of(PolicyField::Jitter) != PolicyLayer::Default {
            return Pace::Backoff(backoff);
        }
        let factor = 1.0 + JITTER * (2.0 * policy.draw(turn) - 1.0);
        Pace::Backoff(
            Duration::try_from_secs_f64(backoff.as_secs_f64() * factor).unwrap_or(backoff),
        )
    }
}
