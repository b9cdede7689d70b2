//! Signatures in which a word such as `Send`, `Self` or `'static` stands in an unusual place.

use std::cell::Cell;
use std::error::Error;
use std::future::Future;
use std::io;
use std::pin::Pin;
use std::sync::Arc;

use async_trait::async_trait;
use method_retry::method_retry;

use crate::Reply;
use crate::support::{ApiError, Flaky, every, secs};

#[tokio::test(start_paused = true)]
async fn the_bounds_of_an_output_are_not_those_of_its_future() {
    #[method_retry]
    trait Local {
        #[method_retry(initial_interval_secs = 1)]
        fn get(
            &self,
        ) -> impl Future<Output = Result<usize, Box<dyn Error + Send + Sync + 'static>>>;
    }

    struct NotSync(Cell<usize>, Flaky);

    impl Local for NotSync {
        async fn get(&self) -> Result<usize, Box<dyn Error + Send + Sync>> {
            Ok(self.1.call().await? + self.0.get())
        }
    }

    assert_eq!(LocalStub::new(NotSync(Cell::new(10), Flaky::new(2))).get().await.unwrap(), 13);
}

#[tokio::test(start_paused = true)]
async fn an_async_trait_method_may_return_a_closure() {
    #[method_retry]
    #[async_trait]
    trait Factory {
        #[method_retry(initial_interval_secs = 1)]
        async fn make(&self) -> Reply<Box<dyn Fn(&str) -> usize + Send>>;
    }

    #[async_trait]
    impl Factory for Flaky {
        async fn make(&self) -> Reply<Box<dyn for<'a> Fn(&'a str) -> usize + Send>> {
            let attempt = self.call().await?;
            Ok(Box::new(move |text| attempt + text.len()))
        }
    }

    assert_eq!(FactoryStub::new(Flaky::new(2)).make().await.unwrap()("a"), 4);
}

#[tokio::test(start_paused = true)]
async fn a_future_that_cannot_borrow_self_is_passed_on_once() {
    type Length = Reply<usize>;

    #[method_retry(no_arc)]
    trait Detached {
        fn leading(&self) -> impl 'static + Future<Output = Length>;
        fn other<'a>(&self, key: &'a str) -> Pin<Box<dyn Future<Output = Length> + 'a>>;
    }

    impl Detached for Flaky {
        fn leading(&self) -> impl 'static + Future<Output = Length> {
            std::future::ready(self.hit())
        }

        fn other<'a>(&self, key: &'a str) -> Pin<Box<dyn Future<Output = Length> + 'a>> {
            let result = self.hit();
            Box::pin(async move { Ok(result? + key.len()) })
        }
    }

    let stub = DetachedStub::builder(Flaky::new(2)).options(&every(1).build()).build().unwrap();
    assert_eq!(stub.leading().await, Err(ApiError::Busy));
    assert_eq!(stub.other("k").await, Err(ApiError::Busy));
}

#[test]
fn only_the_free_lifetimes_of_a_result_borrow() {
    type Picked<'a, F> = Reply<(&'a str, F)>;

    #[method_retry]
    trait Rows {
        fn borrowed(&mut self) -> Picked<'_, fn(u8) -> u8>;
        fn owned(&mut self) -> Picked<'static, fn(&str) -> &str>;
    }

    impl Rows for Flaky {
        fn borrowed(&mut self) -> Picked<'_, fn(u8) -> u8> {
            self.hit()?;
            Ok(("row", u8::reverse_bits))
        }

        fn owned(&mut self) -> Picked<'static, fn(&str) -> &str> {
            self.hit()?;
            Ok(("row", str::trim))
        }
    }

    let mut stub = RowsStub::builder(Flaky::new(3)).options(&every(1).build()).build().unwrap();
    assert!(stub.borrowed().is_err());
    assert_eq!(stub.owned().unwrap().0, "row");
}

#[tokio::test(start_paused = true)]
async fn self_may_qualify_a_path_or_be_captured() {
    #[method_retry(no_arc)]
    trait Items {
        type Item;

        #[method_retry(initial_interval_secs = 1)]
        fn next(&self) -> impl Future<Output = Reply<<Self>::Item>> + use<'_, Self>;
    }

    impl Items for Flaky {
        type Item = usize;

        fn next(&self) -> impl Future<Output = Reply<usize>> + use<'_> {
            self.call()
        }
    }

    assert_eq!(ItemsStub::new(Flaky::new(2)).next().await, Ok(3));
}

#[test]
fn a_sized_bound_on_another_type_leaves_the_arc_unsized() {
    #[method_retry]
    trait Sink<T: ?Sized> {
        #[method_retry(initial_interval_ms = 1)]
        fn put(&self, value: &T) -> Reply<usize>
        where
            T: Sized;
    }

    impl Sink<u8> for Flaky {
        fn put(&self, _: &u8) -> Reply<usize> {
            self.hit()
        }
    }

    let shared: Arc<dyn Sink<u8>> = Arc::new(Flaky::new(2));
    assert_eq!(SinkStub::new(shared).put(&0), Ok(3));
}

#[tokio::test(start_paused = true)]
async fn a_path_that_ends_in_the_name_of_a_parameter_is_not_generic() {
    #[method_retry]
    trait Report {
        #[method_retry(initial_interval_secs = 1)]
        async fn send<Error>(&self, error: &Error) -> Result<(), io::Error>;
    }

    impl Report for Flaky {
        async fn send<Error>(&self, _: &Error) -> Result<(), io::Error> {
            self.call().await.map(drop).map_err(io::Error::other)
        }
    }

    // A timeout needs `From<Aborted>`, which the stub can see only in a type that it can name.
    let timeout = every(1).total_timeout(secs(5)).build();
    let stub = ReportStub::builder(Flaky::new(0).taking(secs(60))).options(&timeout).build();
    assert_eq!(stub.unwrap().send(&0).await.unwrap_err().kind(), io::ErrorKind::TimedOut);
}

#[tokio::test(start_paused = true)]
async fn a_macro_may_write_the_result() {
    macro_rules! reply {
        ($ok:ty) => { Reply<$ok> };
    }

    #[method_retry]
    trait Echo {
        type Count;

        #[method_retry(initial_interval_secs = 1)]
        async fn echo<'a>(&self, text: &'a str) -> reply!((&'a str, Self::Count));
    }

    impl Echo for Flaky {
        type Count = usize;

        async fn echo<'a>(&self, text: &'a str) -> Reply<(&'a str, usize)> {
            Ok((text, self.call().await?))
        }
    }

    assert_eq!(EchoStub::new(Flaky::new(2)).echo("a").await, Ok(("a", 3)));
}
