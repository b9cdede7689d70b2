//! A second copy of a slow attempt.

use std::io;

use method_retry::{Hedge, method_retry};

use crate::support::Step::Hang;
use crate::support::{Script, ms};

fn eager() -> Hedge {
    Hedge::after(ms(10)).extra_load(1.0)
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 1, hedge = eager())]
async fn hedged(script: &Script) -> io::Result<usize> {
    script.attempt().await
}

cases! {
    async fn a_copy_overtakes_a_hung_attempt() {
        let script = Script::new([Hang]);
        assert_eq!(hedged(&script).await.unwrap(), 2);
        assert!(script.gaps()[0] >= ms(10));
    }

    async fn a_copy_overtakes_a_hung_closure() {
        let script = Script::new([Hang]);
        assert_eq!(eager().run(|| script.attempt()).await.unwrap(), 2);
    }
}
