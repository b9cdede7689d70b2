//! Without the feature `anyhow`, the compiler must warn of this field, whose causes are still read.

use method_retry::{ApplicationFailure, Failure, FailureClass};

#[derive(Debug, Failure)]
struct Wrapper {
    source: anyhow::Error,
}

fn main() {
    let source = ApplicationFailure::non_retryable("Declined", "no funds").into();
    assert_eq!(FailureClass::of(&Wrapper { source }), FailureClass::NonRetryable);
}
