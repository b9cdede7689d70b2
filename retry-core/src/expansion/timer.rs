//! Stands in each async function, so that `cargo check` reports a missing timer there.

#[cfg(any(feature = "tokio", feature = "futures-timer"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {};
}

#[cfg(not(any(feature = "tokio", feature = "futures-timer")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __require_timer {
    () => {
        ::core::compile_error!($crate::__no_timer!());
    };
}

pub use __require_timer as require_timer;
