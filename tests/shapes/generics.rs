//! Generic, opaque and borrowing types in a signature.

use std::error::Error;
use std::fmt::{Debug, Display};

use method_retry::{StopReason, method_retry};

use crate::Reply;
use crate::support::{ApiError, Flaky};

#[tokio::test(start_paused = true)]
async fn generics_and_impl_trait_work() {
    #[method_retry(initial_interval_secs = 1)]
    async fn generic<'a, T, E, const N: usize>(
        flaky: &Flaky,
        items: &'a [T; N],
        error: E,
    ) -> Result<&'a T, E>
    where
        E: Error + Clone,
    {
        flaky.call().await.map(|_| &items[0]).map_err(|_| error)
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn opaque(
        flaky: &Flaky,
        name: impl Display + Clone,
    ) -> Result<impl Fn(u8) -> String, impl Debug> {
        let name = name.to_string();
        flaky.call().await.map(|_| move |n| format!("{name}{n}"))
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [operation])]
    async fn higher_order(mut operation: impl AsyncFnMut(&str) -> Reply<usize>) -> Reply<usize> {
        operation("x").await
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn coerced(flaky: &Flaky) -> Reply<Box<dyn Display>> {
        flaky.call().await?;
        Ok(Box::new(5))
    }

    assert_eq!(generic(&Flaky::new(1), &[7, 8], ApiError::Busy).await, Ok(&7));
    assert_eq!(opaque(&Flaky::new(1), 'a').await.unwrap()(1), "a1");
    let flaky = Flaky::new(2);
    assert_eq!(higher_order(async |_| flaky.call().await).await, Ok(3));
    assert_eq!(coerced(&Flaky::new(1)).await.unwrap().to_string(), "5");
}

#[tokio::test(start_paused = true)]
async fn an_error_may_borrow_or_have_no_traits() {
    struct Bare;

    #[derive(Debug, thiserror::Error)]
    #[error("bad {0}")]
    struct Borrowed<'a>(&'a str);

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn bare(flaky: &Flaky) -> Result<usize, Bare> {
        flaky.call().await.map_err(|_| Bare)
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn borrowed(text: &str) -> Result<(), Borrowed<'_>> {
        Err(Borrowed(text))
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn boxed(text: &str) -> Result<(), Box<dyn Error + '_>> {
        Err(Box::new(Borrowed(text)))
    }

    let error = bare(&Flaky::always()).detailed().await.unwrap_err();
    assert_eq!(error.reason(), StopReason::MaximumAttempts);
    let text = String::from("input");
    let error = borrowed(&text).detailed().await.unwrap_err();
    assert!(format!("{error:#}").ends_with("bad input"), "{error:#}");
    assert_eq!(boxed(&text).detailed().await.unwrap_err().attempts(), 2);
}
