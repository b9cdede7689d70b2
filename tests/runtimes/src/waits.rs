//! The waits between attempts.

use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_lite::future::{or, zip};
use futures_timer::Delay;
use method_retry::{ApplicationFailure, Jitter, StopReason, retry, retry_blocking};
use web_time::Instant;

use crate::support::Step::Fail;
use crate::support::{HOUR, Script, every, ms};

cases! {
    async fn waits_grow_and_never_end_early() {
        let (script, first) = (Script::new([Fail; 4]), Duration::from_micros(2900));
        assert_eq!(script.call().with_options(&every(first).build()).await.unwrap(), 5);
        for (gap, factor) in script.gaps().into_iter().zip([1, 2, 4, 8]) {
            assert!(gap >= first * factor, "{gap:?}");
        }
    }

    async fn a_hint_lengthens_a_wait() {
        let (options, began) = (every(ms(1)).maximum_attempts(2).build(), Instant::now());
        let error = || ApplicationFailure::new("Busy", "").with_retry_after(ms(40));
        let busy = || async { Err::<(), _>(error()) };
        assert_eq!(retry(&options, busy).await.unwrap_err().attempts(), 2);
        assert!(began.elapsed() >= ms(40));
    }

    async fn a_date_is_measured_from_the_present() {
        let hint = |date: &str| {
            let header = (http::header::RETRY_AFTER, date.parse().unwrap());
            method_retry::http::retry_after(&[header].into_iter().collect()).unwrap()
        };
        assert_eq!(hint("Wed, 01 Jan 2020 00:00:00 GMT"), Duration::ZERO);
        assert!(hint("Fri, 01 Jan 2100 00:00:00 GMT") > HOUR);
    }

    async fn a_wait_past_the_limit_is_not_started() {
        let (script, options) = (Script::new([Fail]), every(HOUR * 2).expiration(HOUR).build());
        let error = script.call().with_options(&options).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::Expired, 1));
    }

    async fn a_wait_too_long_for_javascript_neither_ends_nor_spins() {
        for wait in [ms(1 << 31), ms((1 << 32) + 2), Duration::MAX] {
            let (script, mut polls) = (Script::new([Fail]), 0);
            let mut call = pin!(script.call().with_options(&every(wait).build()));
            let counted = poll_fn(|cx| {
                polls += 1;
                call.as_mut().poll(cx).map(drop)
            });
            or(counted, Delay::new(ms(50))).await;
            assert_eq!(script.attempts(), 1);
            assert!(polls < 5, "{polls} polls");
        }
    }

    async fn a_zero_wait_lets_timers_fire() {
        let (options, done) = (every(ms(0)).expiration(ms(30_000)).build(), Cell::new(false));
        let call = retry(&options, || async {
            done.get().then_some(()).ok_or_else(|| io::Error::other("not yet"))
        });
        let timer = async {
            Delay::new(ms(5)).await;
            done.set(true);
        };
        zip(call, timer).await.0.unwrap();
    }

    async fn blocking_code_waits_too() {
        let (options, began) = (every(ms(10)).maximum_attempts(3).build(), Instant::now());
        let error = retry_blocking(&options, || Err::<(), _>(io::Error::other(""))).unwrap_err();
        assert_eq!(error.attempts(), 3);
        assert!(began.elapsed() >= ms(30));
    }

    async fn jitter_differs_between_calls() {
        assert_ne!(jittered_waits().await, jittered_waits().await);
    }
}

/// Node also compares these between two instances of the module.
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub async fn jittered_waits() -> String {
    let waits = Arc::new(Mutex::new(Vec::new()));
    let seen = waits.clone();
    let options = every(ms(2)).jitter(Jitter::Full);
    let options = options.on_retry(move |event| seen.lock().unwrap().push(event.wait()));
    Script::new([Fail; 3]).call().with_options(&options.build()).await.unwrap();
    format!("{:?}", waits.lock().unwrap())
}
