//! The name and text that an event gives an error, by the traits that its type has.

use std::sync::mpsc::{Receiver, channel};

use method_retry::{Failure, RetryOptions, method_retry, retry_if};

use crate::support::every;

type Description = (String, Option<String>);

/// Options for one retry, and what their hook hears of the error.
fn listen() -> (RetryOptions, Receiver<Description>) {
    let (sender, heard) = channel();
    let options = every(1).maximum_attempts(2).on_retry(move |retry| {
        let text = retry.error().map(|error| format!("{error} {error:?}"));
        sender.send((retry.failure_type().to_owned(), text)).unwrap();
    });
    (options.build(), heard)
}

macro_rules! assert_described {
    ($type:ty: $error:expr, $name:literal, $text:expr) => {{
        #[method_retry(initial_interval_secs = 1)]
        async fn run() -> Result<(), $type> {
            Err($error)
        }
        let (options, heard) = listen();
        assert!(run().with_options(&options).await.is_err());
        assert_eq!(heard.try_recv(), Ok(($name.to_owned(), $text.map(str::to_owned))));
    }};
}

#[derive(Debug, Failure)]
struct NoError;

struct Opaque;

#[tokio::test(start_paused = true)]
async fn an_error_has_the_best_text_that_its_type_offers() {
    assert_described!(String: "no".into(), "alloc::string::String", Some("no no"));
    assert_described!(Vec<u8>: vec![7], "alloc::vec::Vec", Some("[7] [7]"));
    assert_described!(NoError: NoError, "NoError", Some("NoError NoError"));
    assert_described!(Opaque: Opaque, "verdicts::descriptions::Opaque", None);
}

#[tokio::test(start_paused = true)]
async fn a_closure_with_a_classifier_shows_a_failure_as_debug_does() {
    #[derive(Debug, Failure)]
    #[failure(rename = "busy")]
    struct Busy;

    let (options, heard) = listen();
    retry_if(&options, || async { Err::<(), _>(Busy) }, |_| true).await.unwrap_err();
    assert_eq!(heard.try_recv(), Ok(("busy".into(), Some("Busy Busy".into()))));
}

#[test]
fn an_io_error_is_named_after_its_kind() {
    assert_eq!(std::io::Error::from(std::io::ErrorKind::BrokenPipe).failure_type(), "BrokenPipe");
}
