use std::io;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;

/// After the grace period, the time for handing cancelled tasks back to the server.
const HAND_BACK_TIME: Duration = Duration::from_secs(2);
/// A slot that is still there after this is stuck in blocking code, and may never end.
const LAST_CALL: Duration = Duration::from_secs(3);
/// How long all calls of `on_error_update` together may hold up a runtime that is ending.
const EXIT_TIME: Duration = Duration::from_secs(5);

/// The two stages of a shutdown, and the work that it waits for.
#[derive(Default)]
pub(super) struct Shutdown {
    /// Claim no more tasks.
    pub(super) stop: CancellationToken,
    /// The grace period is over: cancel what is left.
    pub(super) abandon: CancellationToken,
    work: TaskTracker,
    rescues: TaskTracker,
    exit_began: OnceLock<Instant>,
}

impl Shutdown {
    pub(super) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.work.spawn(work);
    }

    /// Runs `on_error_update`, which no time limit cuts: it holds the only copy of a result.
    pub(super) async fn rescue<T>(&self, hook: impl Future<Output = T>) -> T {
        self.rescues.track_future(hook).await
    }

    /// Runs `work`, but only for a moment past the grace period.
    pub(super) async fn until_last_call(&self, work: impl Future) {
        let last_call = async {
            self.abandon.cancelled().await;
            sleep(HAND_BACK_TIME).await;
        };
        tokio::select! {
            _ = work => {}
            () = last_call => {}
        }
    }

    /// The first call starts the clock.
    pub(super) fn exit_time_left(&self) -> Duration {
        EXIT_TIME.saturating_sub(self.exit_began.get_or_init(Instant::now).elapsed())
    }

    pub(super) fn on_drop(&self) -> [DropGuard; 2] {
        [self.stop.clone().drop_guard(), self.abandon.clone().drop_guard()]
    }

    /// Ends all work, and tells whether it finished within the grace period.
    pub(super) async fn drain(&self, grace_period: Duration) -> bool {
        self.stop.cancel();
        self.work.close();
        if timeout(grace_period, self.work.wait()).await.is_ok() {
            return true;
        }
        tracing::warn!(?grace_period, "the grace period ran out, so unfinished work is cancelled");
        self.abandon.cancel();
        let _ = timeout(LAST_CALL, self.work.wait()).await;
        self.rescues.close();
        self.rescues.wait().await;
        false
    }
}

/// Completes on SIGTERM or Ctrl-C, for [`Runner::run`](crate::Runner::run). From this call on,
/// neither ends the process by itself.
///
/// ```no_run
/// # async fn example(runner: method_retry_conductor::Runner) -> anyhow::Result<()> {
/// runner.run(method_retry_conductor::termination_signal()?).await?;
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// If the signal handlers cannot be installed.
///
/// # Panics
///
/// Outside a tokio runtime.
pub fn termination_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
