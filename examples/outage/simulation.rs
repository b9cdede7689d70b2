//! Calls that arrive at random, whatever the server does, in virtual time.

#![expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "times are small")]

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use method_retry::{Jitter, RetryOptions, RetryOptionsBuilder, retry};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::server::{Incident, Server};

/// How long calls go on arriving after the incident, in seconds.
const AFTERMATH: f64 = 80.0;

pub type Reply = Pin<Box<dyn Future<Output = io::Result<()>> + Send>>;
/// Sends the request once.
pub type Request = Arc<dyn Fn() -> Reply + Send + Sync>;
/// Makes a call with retries. The number is the call's own, and can seed its jitter.
pub type Client = Arc<dyn Fn(u64, Request) -> Reply + Send + Sync>;

pub const FIRST_WAIT: Duration = Duration::from_millis(100);
pub const LONGEST_WAIT: Duration = Duration::from_secs(5);
pub const TIMEOUT: Duration = Duration::from_secs(1);

/// Waits that double, with equal jitter, and a timeout on each attempt.
pub fn schedule(attempts: u32) -> RetryOptionsBuilder {
    RetryOptions::builder()
        .maximum_attempts(attempts)
        .initial_interval(FIRST_WAIT)
        .maximum_interval(LONGEST_WAIT)
        .jitter(Jitter::Equal)
        .attempt_timeout(TIMEOUT)
}

/// A client that retries with this library.
pub fn client(options: RetryOptionsBuilder) -> Client {
    Arc::new(move |call, send| {
        let call = retry(&options.clone().jitter_seed(call).build(), move || send());
        Box::pin(async { Ok(call.await?) })
    })
}

/// What happened in one second.
#[derive(Clone, Copy, Default)]
pub struct Second {
    pub calls: u32,
    /// Those of the calls that failed in the end, though they could have succeeded.
    pub lost: u32,
    pub requests: u32,
}

#[derive(Clone, Default)]
pub struct Run {
    pub seconds: Vec<Second>,
    calls_in_incident: u32,
    requests_in_incident: u32,
}

impl Run {
    /// The calls lost in the whole run, as a share of those begun during the incident.
    pub fn lost(&self) -> f64 {
        f64::from(self.seconds.iter().map(|it| it.lost).sum::<u32>())
            / f64::from(self.calls_in_incident)
    }

    /// The requests sent during the incident, for each call begun in it.
    pub fn load(&self) -> f64 {
        f64::from(self.requests_in_incident) / f64::from(self.calls_in_incident)
    }

    /// Whether most of the calls of the last ten seconds succeeded.
    pub fn recovered(&self) -> bool {
        let last = self.seconds.iter().rev().take(10);
        last.clone().map(|it| it.lost * 2).sum::<u32>() < last.map(|it| it.calls).sum()
    }
}

/// Sends `rate` calls a second through the client that `make_client` gives.
pub fn run(
    incident: Incident,
    rate: f64,
    seed: u64,
    make_client: impl FnOnce() -> Client,
) -> io::Result<Run> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build()?;
    let (window, mut random) = (incident.window(), Xoshiro256PlusPlus::seed_from_u64(seed));
    let end = window.end + AFTERMATH;
    let record = Run { seconds: vec![Second::default(); end as usize], ..Run::default() };
    let shared = Arc::new(Mutex::new((Server::new(incident, rate, seed), record)));
    runtime.block_on(async {
        let (client, began, mut calls) = (make_client(), Instant::now(), JoinSet::new());
        let mut at = 0.0;
        for call in seed << 32.. {
            at -= (1.0 - random.random::<f64>()).ln() / rate;
            if at >= end {
                break;
            }
            sleep_until(began + Duration::from_secs_f64(at)).await;
            let is_hopeless = {
                let (server, run) = &mut *shared.lock().unwrap();
                run.seconds[at as usize].calls += 1;
                run.calls_in_incident += u32::from(window.contains(&at));
                server.is_hopeless(call, at)
            };
            let (state, window) = (shared.clone(), window.clone());
            let request = move || -> Reply {
                let ((server, run), now) =
                    (&mut *state.lock().unwrap(), began.elapsed().as_secs_f64());
                run.requests_in_incident += u32::from(window.contains(&now));
                if let Some(second) = run.seconds.get_mut(now as usize) {
                    second.requests += 1;
                }
                let (takes, answer) = server.answer(call, now);
                Box::pin(async move {
                    sleep(takes).await;
                    answer
                })
            };
            let (reply, state) = (client(call, Arc::new(request)), shared.clone());
            calls.spawn(async move {
                let is_lost = reply.await.is_err() && !is_hopeless;
                state.lock().unwrap().1.seconds[at as usize].lost += u32::from(is_lost);
            });
            while calls.try_join_next().is_some() {}
        }
        calls.join_all().await;
    });
    let run = shared.lock().unwrap().1.clone();
    Ok(run)
}
