//! Loops by hand, and streams.

use std::io;

use futures_lite::{StreamExt, stream};
use method_retry::retry_stream;

use crate::support::Step::Fail;
use crate::support::{Script, every, ms};

cases! {
    async fn a_session_waits() {
        let (script, mut session) = (Script::new([Fail]), every(ms(10)).build().session().unwrap());
        while let Err(error) = script.attempt().await {
            session.retry(error).await.unwrap();
        }
        assert!(script.gaps()[0] >= ms(10));
    }

    async fn a_stalled_stream_is_opened_again() {
        let options = every(ms(1)).attempt_timeout(ms(20)).build();
        let open = |&from: &u32| async move {
            io::Result::Ok(stream::once(Ok(from)).chain(stream::pending()))
        };
        let rows = retry_stream(&options, 0, open, |next, id| *next = id + 1);
        assert_eq!(rows.take(3).map(Result::unwrap).collect::<Vec<_>>().await, [0, 1, 2]);
    }
}
