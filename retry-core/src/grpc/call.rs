//! One call on its way through the layer.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Instant;

use http::{Request, Response};
use pin_project_lite::pin_project;
use tonic::Status;
use tonic::body::Body;

use super::attempt::{Channel, Outgoing, Sender, Sent};
use super::config::{MethodConfig, Policy};
use super::hedging::Hedging;
use super::pacing::Pacing;
use super::response::Tally;
use super::throttle::Throttle;
use super::{status, timeout};
use crate::driver::{Driver, Operation, Plain};
use crate::error::Aborted;
use crate::failure::{ByFailure, FailureClass, Inspect, Inspector};
use crate::options::{Annotation, Keys, RetryOptions};
use crate::policy::RetryPolicy;
use crate::scope::Deadline;
use crate::session::{Attempt, Check, Failed, Hooks, Pace};
use crate::time::{Clock, after};
use crate::tower::replay::ReplayBody;

type Answer = Result<Response<Body>, Status>;
type Sending = Pin<Box<dyn Future<Output = Sent> + Send>>;

pin_project! {
    /// The future of a call to a [`GrpcRetryService`](super::GrpcRetryService).
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct ResponseFuture<S> {
        #[pin]
        driver: Driver<Call<S>, Sending, RetryOptions, Option<Answer>, ()>,
        overrides: Option<RetryOptions>,
        // From the caller's own `grpc-timeout`, which covers all the attempts.
        deadline: Option<Instant>,
    }
}

impl<S: Channel> ResponseFuture<S> {
    /// `ready` sends the first attempt, and its clones the others.
    pub(super) fn new(
        ready: S,
        request: Request<Body>,
        method: Arc<MethodConfig>,
        throttle: Option<Arc<Throttle>>,
        buffer_limit: usize,
    ) -> Self {
        let overrides = request.extensions().get::<RetryOptions>().cloned();
        let deadline = timeout::read(request.headers()).map(|it| after(Clock::Runtime.now(), it));
        let (options, may_retry) = method.options_under(overrides.as_ref());
        // A request that brings retries of its own gets those instead.
        let hedging =
            Hedging::of(&method, throttle.as_ref(), Call::<S>::ANNOTATION, overrides.as_ref())
                .filter(|_| !may_retry);
        let request = Some(if may_retry || hedging.is_some() {
            Outgoing::CopyOf(Arc::new(request.map(|body| ReplayBody::new(body, buffer_limit))))
        } else {
            Outgoing::Once(Box::new(request))
        });
        let pacing = Pacing::new(throttle.clone(), matches!(method.policy, Policy::Retry(_)));
        let call = Call { channel: ready, request, method, throttle, pacing, hedging };
        Self { driver: Driver::new(call, options), overrides, deadline }
    }
}

impl<S: Channel> Future for ResponseFuture<S> {
    type Output = Answer;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Answer> {
        let this = self.project();
        let _deadline = this.deadline.map(Deadline::enter);
        this.driver.drive(cx, &*this.overrides, Plain)
    }
}

impl<S> fmt::Debug for ResponseFuture<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}

struct Call<S> {
    /// Ready for the first attempt.
    channel: S,
    /// What the next attempt sends.
    request: Option<Outgoing>,
    method: Arc<MethodConfig>,
    throttle: Option<Arc<Throttle>>,
    pacing: Pacing,
    hedging: Option<Box<Hedging>>,
}

impl<S: Channel> Operation for Call<S> {
    type Ok = Response<Body>;
    type Error = Status;
    type Hooks = Self;
    type Started = Sending;
    type Finished = Sent;

    const ANNOTATION: &'static Annotation =
        &Annotation::of_type::<S>(&Keys { attempt: true, ..Keys::NONE });

    fn hooks(&mut self) -> &mut Self {
        self
    }

    fn start(&mut self, attempt: Attempt) -> Sending {
        let outgoing = self.request.take().expect("a request is not sent again without a copy");
        if let Outgoing::CopyOf(original) = &outgoing {
            original.body().take_over();
            self.request = Some(Outgoing::CopyOf(original.clone()));
        }
        // Readiness belongs to the instance that was polled, so that one goes with the attempt.
        let fresh = self.channel.clone();
        let channel = std::mem::replace(&mut self.channel, fresh);
        let is_first = attempt.number() == 1;
        let sender =
            Sender { channel, is_ready: is_first, is_broken: false, attempt, may_resend: is_first };
        if let (Some(hedging), Outgoing::CopyOf(original)) = (self.hedging.take(), &outgoing) {
            return Box::pin(hedging.run(sender, original.clone()));
        }
        let tally =
            (self.throttle.clone()).map(|throttle| Tally { throttle, method: self.method.clone() });
        Box::pin(sender.run(outgoing, tally))
    }

    fn finish(&mut self, Sent { result, broken }: Sent) -> Answer {
        if broken {
            self.request = None;
        }
        result
    }
}

impl<S> Hooks<Status> for Call<S> {
    fn inspector(&self) -> Inspector<Status> {
        ByFailure::INSPECTOR
    }

    fn convert(&mut self, aborted: &Aborted) -> Option<Status> {
        Some(status::of_aborted(aborted))
    }

    fn can_convert(&self) -> bool {
        true
    }

    fn pace(&mut self, policy: &RetryPolicy, turn: u32, class: FailureClass) -> Pace {
        self.pacing.pace(policy, turn, class)
    }

    fn can_repeat(&self) -> bool {
        matches!(&self.request, Some(Outgoing::CopyOf(original)) if original.body().hold())
    }
}

impl<S> Check<Response<Body>, Status> for Call<S> {
    type Rejected = Response<Body>;

    fn check(&mut self, result: Answer) -> Result<Response<Body>, Failed<Response<Body>, Status>> {
        Failed::check_response(result, |response| {
            // A response with no status has begun, which commits the call.
            let status = status::of_response(response)?;
            self.pacing.note(&status);
            Some(status::to_failure(&status))
        })
    }

    fn give_back(response: Response<Body>) -> Response<Body> {
        response
    }
}
