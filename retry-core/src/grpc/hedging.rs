//! A6's `hedgingPolicy`. To the driver, all the copies of a call are one attempt.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use http::Request;
use tonic::Status;

use super::attempt::{Channel, Outgoing, Sender, Sent};
use super::config::{HedgingPolicy, MethodConfig, Policy};
use super::response::Tally;
use super::status;
use super::throttle::Throttle;
use crate::driver::OptionsSlot;
use crate::hedge::Race;
use crate::options::{Annotation, RetryOptions};
use crate::policy::Sources;
use crate::protocol::tonic::{pushback, server_forbids_retry};
use crate::scope::{Listener, current_deadline, current_limits};
use crate::session::{Attempt, Session, copy_sent, copy_won};
use crate::time::{Clock, InlineSleep, after};
use crate::tower::replay::{ReplayBody, copy_request};
use crate::tower::tether::Tether;

type Sending = Pin<Box<dyn Future<Output = Sent> + Send>>;
type Copies<'a> = Pin<&'a mut Race<Sending, InlineSleep>>;

/// What a call needs in order to follow its method's `hedgingPolicy`.
pub(super) struct Hedging {
    method: Arc<MethodConfig>,
    policy: HedgingPolicy,
    throttle: Option<Arc<Throttle>>,
    annotation: &'static Annotation,
    overrides: Option<RetryOptions>,
}

impl Hedging {
    /// `None` if the method has no such policy, or the request asks for a single attempt.
    pub(super) fn of(
        method: &Arc<MethodConfig>,
        throttle: Option<&Arc<Throttle>>,
        annotation: &'static Annotation,
        overrides: Option<&RetryOptions>,
    ) -> Option<Box<Self>> {
        let Policy::Hedging(policy) = &method.policy else { return None };
        if overrides.is_some_and(|it| it.values().fields.maximum_attempts() == Some(1)) {
            return None;
        }
        Some(Box::new(Self {
            method: method.clone(),
            policy: policy.clone(),
            throttle: throttle.cloned(),
            annotation,
            overrides: overrides.cloned(),
        }))
    }

    /// Sends copies of `original` until a response begins, a status is fatal, or all have failed.
    pub(super) async fn run<S: Channel>(
        self: Box<Self>,
        first: Sender<S>,
        original: Arc<Request<ReplayBody>>,
    ) -> Sent {
        let most = current_limits().maximum_attempts.unwrap_or(u32::MAX);
        let mut call = HedgedCall {
            left: self.policy.max_attempts.min(most).saturating_sub(1),
            hedging: self,
            channel: first.channel.clone(),
            attempt: first.attempt,
            original,
            tethers: Vec::new(),
            session: Session::default(),
            last_sent: Clock::Runtime.now(),
            pushback_ends: None,
            last_failure: None,
            listeners: Box::default(),
        };
        // This starts the clock of an `expiration`.
        call.session.start_unchecked(call.hedging.sources());
        let first = call.send(first).expect("nothing has read the request's body");
        let mut copies = pin!(Race::new(first));
        call.schedule(copies.as_mut(), call.hedging.policy.delay);
        poll_fn(|cx| call.poll(copies.as_mut(), cx)).await
    }

    fn sources(&self) -> Sources<'_> {
        self.method.options.sources(self.annotation, self.overrides.as_ref())
    }

    fn record_failure(&self) {
        self.throttle.iter().for_each(|throttle| throttle.record_failure());
    }
}

struct HedgedCall<S> {
    hedging: Box<Hedging>,
    channel: S,
    attempt: Attempt,
    original: Arc<Request<ReplayBody>>,
    /// One for each copy that has been sent.
    tethers: Vec<Tether>,
    /// The copies that may still be sent.
    left: u32,
    session: Session<()>,
    last_sent: Instant,
    /// No copy is sent before this, whatever another copy's status says.
    pushback_ends: Option<Instant>,
    /// What the call returns if no other copy follows.
    last_failure: Option<Sent>,
    listeners: Box<[Listener]>,
}

impl<S: Channel> HedgedCall<S> {
    fn poll(&mut self, mut copies: Copies<'_>, cx: &mut Context<'_>) -> Poll<Sent> {
        loop {
            while let Poll::Ready((copy, sent)) = copies.as_mut().poll_copies(cx) {
                if let Some(decisive) = self.judge(copies.as_mut(), copy, sent) {
                    self.tethers.swap_remove(copy);
                    self.tethers.iter().for_each(Tether::cut);
                    return Poll::Ready(decisive);
                }
            }
            if !copies.is_running() {
                // Only a pushback leaves a wait, and a scope's stop ends it.
                if self.left == 0 || current_limits().poll_stopped(&mut self.listeners, cx.waker())
                {
                    return Poll::Ready(self.last_failure.take().expect("a copy has failed"));
                }
            }
            ready!(copies.as_mut().poll_alarm(cx));
            self.send_next(copies.as_mut());
        }
    }

    /// Gives the result back if it ends the call. Otherwise it sets the time of the next copy.
    fn judge(&mut self, copies: Copies<'_>, copy: usize, sent: Sent) -> Option<Sent> {
        let status = match &sent.result {
            Ok(response) => status::of_response(response),
            Err(status) => Some(status.clone()),
        };
        let Some(status) = status else {
            if copy > 0 {
                copy_won(self.hedging.annotation.function(), 1);
            }
            return Some(sent);
        };
        let tether = &self.tethers[copy];
        if tether.is_cut() {
            // Its request body was cut off, so its status says nothing of the server.
            self.left = 0;
            self.last_failure.get_or_insert(sent);
            return None;
        }
        if !self.hedging.method.lists(status.code()) {
            return Some(sent);
        }
        let wait = self.wait_after(&status).filter(|_| !sent.broken);
        if wait.is_none() && !copies.is_running() {
            // `Pacing::pace` charges the throttle for a status that forbids a retry.
            if !server_forbids_retry(&status) {
                self.hedging.record_failure();
            }
            return Some(sent);
        }
        tether.cut();
        self.hedging.record_failure();
        self.last_failure = Some(sent);
        match wait.filter(|_| self.may_send()) {
            Some(wait) => {
                let now = Clock::Runtime.now();
                let ends = after(now, wait).max(self.pushback_ends.unwrap_or(now));
                self.pushback_ends = Some(ends);
                self.schedule(copies, ends - now);
            }
            None => self.left = 0,
        }
        None
    }

    /// The wait before the copy that follows a non-fatal status, if one may follow.
    fn wait_after(&self, status: &Status) -> Option<Duration> {
        let wait = pushback(status).unwrap_or_default();
        let fields = self.hedging.sources().fields();
        let is_in_time = current_deadline().is_none_or(|it| after(Clock::Runtime.now(), wait) < it);
        (is_in_time && wait <= fields.maximum_retry_after() && !server_forbids_retry(status))
            .then(|| if current_limits().skips_waits { Duration::ZERO } else { wait })
    }

    fn may_send(&mut self) -> bool {
        self.left > 0
            && self.hedging.throttle.as_ref().is_none_or(|it| it.allows_retry())
            && self.session.allows_copy(self.hedging.sources())
    }

    /// Makes the next copy due after `wait`. With no wait, it is sent at once.
    fn schedule(&mut self, copies: Copies<'_>, wait: Duration) {
        if wait.is_zero() {
            self.send_next(copies);
        } else {
            copies.set_alarm(Some(after(Clock::Runtime.now(), wait)));
        }
    }

    /// Sends the next copy, or gives up all that are left.
    fn send_next(&mut self, mut copies: Copies<'_>) {
        let mut attempt = self.attempt;
        attempt.number += 1;
        let channel = self.channel.clone();
        let sender =
            Sender { channel, is_ready: false, is_broken: false, attempt, may_resend: true };
        let Some(Some(sending)) = self.may_send().then(|| self.send(sender)) else {
            self.left = 0;
            return;
        };
        let now = Clock::Runtime.now();
        copy_sent(self.hedging.annotation.function(), 1, now - self.last_sent);
        (self.attempt, self.left, self.last_sent) = (attempt, self.left - 1, now);
        copies.as_mut().add(sending);
        self.schedule(copies, self.hedging.policy.delay);
    }

    /// `None` if the request has outgrown the buffer.
    fn send(&mut self, sender: Sender<S>) -> Option<Sending> {
        let mut request = copy_request(&self.original)?;
        self.tethers.push(request.body_mut().tether());
        let Hedging { throttle, method, .. } = &*self.hedging;
        let tally = throttle.clone().map(|throttle| Tally { throttle, method: method.clone() });
        Some(Box::pin(sender.run(Outgoing::CopyOf(Arc::new(request)), tally)))
    }
}
