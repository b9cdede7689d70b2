//! Every contender, grouped with the baseline that it is measured against.

mod boxed;
pub mod long_lived;
pub mod ours;
pub mod peers;

use std::hint::black_box;
use std::pin::Pin;
use std::sync::LazyLock;

use method_retry::tower::RetryLayer;
use method_retry::{RetryOptions, retry_blocking};
use tower::{Layer, Service as _, service_fn};

use crate::work::{ATTEMPT_TIMEOUT, ATTEMPTS, Scenario, Script, TOTAL_TIMEOUT, WAIT, work};
use boxed::Boxed;
use ours::{Direct, Service as _, ServiceStub, schedule};
use peers::{plain, timed, within_total};

/// Makes this many calls, and gives the size of one call's future.
pub type Run = fn(Scenario, u32) -> usize;

pub struct Contender {
    pub name: &'static str,
    /// With a small future, with one of 1 KiB, and with a small one behind an opaque pointer. The
    /// last is a byte larger, which gives it code of its own.
    pub runs: [Run; 3],
}

pub struct Group {
    pub title: &'static str,
    /// The first is the baseline, which does not retry.
    pub contenders: Vec<Contender>,
}

// Threads share these, as the tasks of a real program would.
static WHOLE: LazyLock<RetryOptions> = LazyLock::new(|| schedule().build());
static PARTIAL: LazyLock<RetryOptions> = LazyLock::new(|| {
    RetryOptions::builder().initial_interval(WAIT).maximum_attempts(ATTEMPTS).build()
});
static AT_ONCE: LazyLock<RetryOptions> =
    LazyLock::new(|| schedule().initial_interval(std::time::Duration::ZERO).build());
static TIMEOUTS: LazyLock<RetryOptions> = LazyLock::new(|| {
    RetryOptions::builder().attempt_timeout(ATTEMPT_TIMEOUT).total_timeout(TOTAL_TIMEOUT).build()
});

/// The clock is paused only where a call waits, so that waits take no time.
pub fn block_on<F: Future>(scenario: Scenario, calls: F) -> F::Output {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(scenario == Scenario::ThreeFailures).build();
    runtime.expect("a runtime").block_on(calls)
}

/// Hides a future's type, so that none of its code is inlined into the caller.
fn opaque<T>(future: Pin<&mut dyn Future<Output = T>>) -> Pin<&mut dyn Future<Output = T>> {
    black_box(future)
}

/// Writes the loop for each contender, so that each call is compiled as it would be in an
/// application: awaited directly in an async block, or polled through a pointer, as a spawned task is.
macro_rules! group {
    ($title:literal, $script:ident, $($name:literal $({ $($setup:tt)* })? => $call:expr,)*) => {
        Group { title: $title, contenders: vec![$({
            fn run<const BYTES: usize, const OPAQUE: bool>(scenario: Scenario, calls: u32) -> usize {
                block_on(scenario, async {
                    let script = Script::new(scenario);
                    $($($setup)*)?
                    let mut succeeded = 0;
                    for _ in 0..calls {
                        let $script = black_box(&script);
                        let result = if OPAQUE { opaque(std::pin::pin!($call)).await } else { $call.await };
                        succeeded += u32::from(result.is_ok());
                    }
                    assert!(succeeded == calls || $name.starts_with("no retries"), $name);
                    let $script = &script;
                    size_of_val(&$call)
                })
            }
            Contender { name: $name, runs: [run::<0, false>, run::<1024, false>, run::<1, true>] }
        }),*] }
    };
}
use group;

pub fn groups() -> Vec<Group> {
    let calls =
        [functions(), three_callers(), timeouts(), both_timeouts(), boxed(), layers(), blocking()];
    calls.into_iter().chain(long_lived::groups()).collect()
}

fn functions() -> Group {
    group! { "An async function", s,
        "no retries" => work::<BYTES>(s),
        "loop by hand" => plain::by_hand::<BYTES>(s),
        "backon" => plain::backon::<BYTES>(s),
        "tokio-retry" => plain::tokio_retry::<BYTES>(s),
        "tryhard" => plain::tryhard::<BYTES>(s),
        "retry-if" => plain::retry_if::<BYTES>(s),
        "**attribute**" => ours::plain::<BYTES>(s),
        "**attribute, `&mut` argument**" => ours::mutable::<BYTES>(&mut { s }),
        "**attribute, with a budget**" => ours::budgeted::<BYTES>(s),
        "**`.with_options`**" { let options = &*PARTIAL; } => ours::plain::<BYTES>(s).with_options(options),
        "**`options =`**" { let options = &*PARTIAL; } => ours::with_key::<BYTES>(s, options),
        "**stub**" { let stub = black_box(ServiceStub::new(Direct)); } => stub.call::<BYTES>(s),
        "**stub with options**" {
            let stub = ServiceStub::builder(Direct).options(&PARTIAL).build().expect("valid options");
        } => stub.call::<BYTES>(s),
        "**closure**" { let options = &*WHOLE; } => ours::closure::<BYTES>(s, options),
    }
}

/// A contender's three runs share one function here, so the compiler is less willing to inline it.
fn three_callers() -> Group {
    group! { "A small function with three callers", s,
        "no retries" => work::<2>(s),
        "loop by hand" => plain::by_hand::<2>(s),
        "backon" => plain::backon::<2>(s),
        "tokio-retry" => plain::tokio_retry::<2>(s),
        "retry-if" => plain::retry_if::<2>(s),
        "**attribute**" => ours::plain::<2>(s),
    }
}

fn timeouts() -> Group {
    group! { "With a timeout on each attempt", s,
        "no retries, no timeout" => work::<BYTES>(s),
        "loop by hand" => timed::by_hand::<BYTES>(s),
        "backon" => timed::backon::<BYTES>(s),
        "tokio-retry" => timed::tokio_retry::<BYTES>(s),
        "tryhard" => timed::tryhard::<BYTES>(s),
        "retry-if" => timed::retry_if::<BYTES>(s),
        "**attribute**" => ours::one_timeout::<BYTES>(s),
    }
}

fn both_timeouts() -> Group {
    group! { "With a timeout on each attempt and on the call", s,
        "no retries, no timeout" => work::<BYTES>(s),
        "loop by hand" => within_total(|| timed::by_hand::<BYTES>(s)),
        "backon" => within_total(|| timed::backon::<BYTES>(s)),
        "tokio-retry" => within_total(|| timed::tokio_retry::<BYTES>(s)),
        "tryhard" => within_total(|| timed::tryhard::<BYTES>(s)),
        "retry-if" => within_total(|| timed::retry_if::<BYTES>(s)),
        "**attribute**" => ours::both_timeouts::<BYTES>(s),
        "**`.with_options`**" { let options = &*TIMEOUTS; } => ours::plain::<BYTES>(s).with_options(options),
    }
}

fn boxed() -> Group {
    fn erased<const BYTES: usize>(it: &'static dyn Boxed<BYTES>) -> &'static dyn Boxed<BYTES> {
        black_box(it)
    }
    group! { "An `#[async_trait]` method", s,
        "no retries" => erased::<BYTES>(&boxed::Bare).call(s),
        "backon" => erased::<BYTES>(&boxed::Backon).call(s),
        "tokio-retry" => erased::<BYTES>(&boxed::TokioRetry).call(s),
        "tryhard" => erased::<BYTES>(&boxed::Tryhard).call(s),
        "retry-if" => erased::<BYTES>(&boxed::RetryIf).call(s),
        "**attribute**" => erased::<BYTES>(&boxed::Ours).call(s),
    }
}

/// `service_fn` is always ready, so `poll_ready` is left out.
fn layers() -> Group {
    group! { "A tower service", s,
        "no retries" { let mut service = service_fn(work::<BYTES>); } => service.call(s),
        "`tower::retry`" {
            let mut service = tower::retry::Retry::new(black_box(peers::TOWER_POLICY), service_fn(work::<BYTES>));
        } => service.call(s),
        "**layer**" {
            let mut service = RetryLayer::new(WHOLE.clone()).layer(service_fn(work::<BYTES>));
        } => service.call(s),
    }
}

/// Waits are zero here, because a thread's sleep cannot be paused.
fn blocking() -> Group {
    use std::future::ready;
    group! { "A blocking function", s,
        "no retries" => ready(s.outcome()),
        "loop by hand" => ready(peers::blocking_by_hand(s)),
        "backon" => ready(peers::blocking_backon(s)),
        "**attribute**" => ready(ours::blocking(s)),
        "**closure**" { let options = &*AT_ONCE; } => ready(retry_blocking(options, || s.outcome())),
    }
}
