//! The constant that a stub has for each method.

use method_retry::{Failure, RetryOptions, method_retry};

use crate::payments::PaymentsStub;
use crate::support::{every, ms};

#[test]
fn annotations_are_values() {
    let expected = every(1000).maximum_attempts(3).build();
    assert_eq!(PaymentsStub::CHARGE.annotation(), Some(expected));
    assert_eq!(PaymentsStub::PLAIN.annotation(), None);
    assert!(PaymentsStub::CHARGE.name().ends_with("::Payments::charge"));

    let policy = PaymentsStub::CHARGE.policy(&every(5).build()).unwrap();
    assert_eq!((policy.initial_interval(), policy.maximum_attempts()), (ms(5), Some(3)));
    let patterns = policy.do_not_retry_patterns().iter();
    let patterns: Vec<_> = patterns.map(|it| (it.source(), it.failure_type())).collect();
    assert_eq!(
        patterns,
        [("ApiError::NotFound", Some("NotFound")), ("ApiError::Status(400)", None)]
    );
}

#[tokio::test]
async fn a_variant_that_the_constant_cannot_name_is_left_to_the_attempt() {
    #[derive(Debug, Failure)]
    enum Lookup<K> {
        Missing(K),
    }

    #[method_retry]
    trait Table {
        type Key;

        #[method_retry(initial_interval_secs = 1, do_not_retry = [Lookup::Missing])]
        async fn find(&self) -> Result<(), Lookup<Self::Key>>;
    }

    impl Table for u8 {
        type Key = u8;

        async fn find(&self) -> Result<(), Lookup<u8>> {
            Err(Lookup::Missing(*self))
        }
    }

    let policy = TableStub::FIND.policy(&RetryOptions::default()).unwrap();
    assert_eq!(policy.do_not_retry_patterns()[0].failure_type(), None);
    let failed = TableStub::new(7).find().once(1, None).await.unwrap_err();
    assert_eq!(failed.class, method_retry::FailureClass::NonRetryable);
    assert!(matches!(failed.error, Lookup::Missing(7)));
}
