//! Each library's way to hedge the same request.

use std::io;
use std::time::Duration;

use layered::{Execute, Service as _, Stack};
use method_retry::{Hedge, method_retry};
use seatbelt::hedging::Hedging;
use seatbelt::{RecoveryInfo, ResilienceContext};
use tick::Clock;
use tower::{Service as _, ServiceExt as _};

/// Answers a request, which is only its number.
pub trait Backend: Clone + Send + Sync + 'static {
    fn answer(&self, request: usize) -> impl Future<Output = io::Result<()>> + Send + use<Self>;
}

/// What to do with a client. It is a trait so that no client is boxed.
pub trait Trial {
    type Output;

    fn run(self, client: impl AsyncFnMut(usize) -> bool) -> Self::Output;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Contender {
    Unhedged,
    /// No hedging, but the one timer that any hedge needs.
    Timer,
    Closure,
    Attribute,
    Tower,
    Seatbelt,
}

#[method_retry(initial_interval_ms = 100, maximum_attempts = 3, hedge = hedge)]
async fn annotated(hedge: &Hedge, backend: &impl Backend, request: usize) -> io::Result<()> {
    backend.answer(request).await
}

#[derive(Clone)]
struct Always;

impl tower::hedge::Policy<usize> for Always {
    fn clone_request(&self, request: &usize) -> Option<usize> {
        Some(*request)
    }

    fn can_retry(&self, _: &usize) -> bool {
        true
    }
}

impl Contender {
    pub const ALL: [Self; 6] =
        [Self::Unhedged, Self::Timer, Self::Closure, Self::Attribute, Self::Tower, Self::Seatbelt];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unhedged => "No hedging",
            Self::Timer => "A bare `tokio::time::timeout`",
            Self::Closure => "`hedge.run`",
            Self::Attribute => "The `hedge` key",
            Self::Tower => "`tower::hedge`",
            Self::Seatbelt => "seatbelt",
        }
    }

    /// Makes the client and runs `trial` on it. Only seatbelt reads `clock`.
    pub fn run<T: Trial>(self, backend: &impl Backend, clock: &Clock, trial: T) -> T::Output {
        let (hedge, owned) = (&Hedge::new(), backend.clone());
        match self {
            Self::Unhedged => trial.run(async |request| backend.answer(request).await.is_ok()),
            Self::Timer => trial.run(async |request| {
                tokio::time::timeout(Duration::from_millis(15), backend.answer(request))
                    .await
                    .is_ok()
            }),
            Self::Closure => {
                trial.run(async |request| hedge.run(|| backend.answer(request)).await.is_ok())
            }
            Self::Attribute => {
                trial.run(async |request| annotated(hedge, backend, request).await.is_ok())
            }
            Self::Tower => {
                // It has no defaults. These aim for our 5%, and it starts as if it had learnt.
                let mut hedged = tower::hedge::Hedge::new_with_mock_latencies(
                    tower::service_fn(move |request| owned.answer(request)),
                    Always,
                    10,
                    0.95,
                    Duration::from_secs(10),
                    &[15; 10],
                );
                trial.run(async |request| match hedged.ready().await {
                    Ok(ready) => ready.call(request).await.is_ok(),
                    Err(_) => false,
                })
            }
            Self::Seatbelt => {
                let layer = Hedging::layer("hedging", &ResilienceContext::new(clock))
                    .clone_input()
                    .recovery_with(|result: &io::Result<()>, _| match result {
                        Ok(()) => RecoveryInfo::never(),
                        Err(_) => RecoveryInfo::retry(),
                    });
                let stack = (layer, Execute::new(move |request| owned.answer(request)));
                let hedged = &stack.into_service();
                trial.run(async |request| hedged.execute(request).await.is_ok())
            }
        }
    }
}
