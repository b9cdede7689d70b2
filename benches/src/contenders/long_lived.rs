//! Scopes, sessions and streams, beside loops written by hand.

use std::hint::black_box;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt, stream};
use method_retry::{RetryError, RetryOptions, RetryScope, RetrySession, retry_stream, retry_with};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::ours::{in_scope, schedule};
use super::{Contender, Group, block_on, group, opaque};
use crate::work::{ATTEMPTS, CAP, Fault, Reply, Scenario, Script, WAIT, attempt, work};

/// The items in each stream.
const ITEMS: u32 = 100;

pub fn groups() -> [Group; 3] {
    [scopes(), sessions(), streams()]
}

pub fn far_off() -> Instant {
    Instant::now() + Duration::from_secs(10_000_000)
}

fn scopes() -> Group {
    group! { "With a deadline and a shutdown signal", s,
        "no retries" => work::<BYTES>(s),
        "loop by hand" {
            let (deadline, token) = (far_off(), CancellationToken::new());
        } => until::<BYTES>(s, deadline, &token),
        "**entering a scope with a deadline**" {
            let scope = RetryScope::new().deadline(far_off());
        } => scope.run(in_scope::<BYTES>(s)),
        "**entering a scope with both**" {
            let signal = CancellationToken::new().cancelled_owned();
            let scope = RetryScope::new().deadline(far_off()).stop_on(signal);
        } => scope.run(in_scope::<BYTES>(s)),
    }
}

pub async fn until<const BYTES: usize>(
    script: &Script,
    deadline: Instant,
    token: &CancellationToken,
) -> Reply {
    let (mut attempt, mut wait) = (1, WAIT);
    loop {
        let result = attempt!(script);
        if result.is_ok() || attempt == ATTEMPTS || Instant::now() + wait >= deadline {
            return result;
        }
        if token.run_until_cancelled(sleep(wait)).await.is_none() {
            return result;
        }
        (attempt, wait) = (attempt + 1, CAP.min(wait * 2));
    }
}

fn sessions() -> Group {
    group! { "A loop with its own state", s,
        "no retries" => work::<BYTES>(s),
        "**a new session**" { let options = schedule().build(); } => in_new_session::<BYTES>(s, &options),
        "**a stored session**" {
            let mut session = schedule().build().session().expect("valid options");
        } => in_session::<BYTES>(s, &mut session),
        "**`retry_with`**" {
            let (options, mut state) = (schedule().build(), 0);
        } => retry_with(&options, &mut state, |_| work::<BYTES>(s)),
    }
}

type Detailed = Result<u64, RetryError<Fault>>;

async fn in_new_session<const BYTES: usize>(script: &Script, options: &RetryOptions) -> Detailed {
    in_session::<BYTES>(script, &mut options.session().expect("valid options")).await
}

async fn in_session<const BYTES: usize>(script: &Script, session: &mut RetrySession) -> Detailed {
    loop {
        match attempt!(script) {
            Ok(value) => {
                session.succeeded();
                return Ok(value);
            }
            Err(error) => session.retry(error).await?,
        }
    }
}

fn streams() -> Group {
    group! { "A stream of 100 items, whose opening is the attempt", s,
        "no retries" => async { drain(open::<BYTES>(s, 0).await?).await },
        "loop by hand" => reopen_by_hand::<BYTES>(s),
        "**`retry_stream`**" { let options = schedule().build(); } => {
            drain(retry_stream(&options, 0, |&from| open::<BYTES>(s, from), |next, id| *next = id + 1))
        },
    }
}

async fn open<const BYTES: usize>(
    script: &Script,
    from: u32,
) -> Result<impl Stream<Item = Result<u32, Fault>> + use<BYTES>, Fault> {
    attempt!(script)?;
    Ok(stream::iter(from..ITEMS).map(|id| black_box(Ok(id))))
}

async fn drain<E>(items: impl Stream<Item = Result<u32, E>>) -> Result<(), E> {
    let mut items = pin!(items);
    while let Some(item) = items.next().await {
        black_box(item?);
    }
    Ok(())
}

async fn reopen_by_hand<const BYTES: usize>(script: &Script) -> Result<(), Fault> {
    let (mut next, mut attempt, mut wait) = (0, 1, WAIT);
    loop {
        let read = async {
            let mut items = open::<BYTES>(script, next).await?;
            while let Some(item) = items.next().await {
                (next, attempt, wait) = (black_box(item?) + 1, 1, WAIT);
            }
            Ok(())
        };
        match read.await {
            Err(_) if attempt < ATTEMPTS => sleep(wait).await,
            result => return result,
        }
        (attempt, wait) = (attempt + 1, CAP.min(wait * 2));
    }
}
