//! Selects `InlineSleep`, the runtime's timer as it is kept in a call's future.

pub(super) mod sleeper;

cfg_if::cfg_if! {
    if #[cfg(not(any(feature = "tokio", feature = "futures-timer")))] {
        mod missing;
        pub use missing::MissingSleep as InlineSleep;
    } else if #[cfg(any(not(feature = "tokio"), all(target_family = "wasm", target_os = "unknown")))] {
        // Tokio's clock panics in a browser, so there either feature means futures-timer.
        mod portable;
        pub use portable::PortableSleep as InlineSleep;
    } else if #[cfg(feature = "futures-timer")] {
        mod either;
        mod portable;
        mod tokio;
        pub use either::EitherSleep as InlineSleep;
    } else {
        mod tokio;
        pub use self::tokio::TokioSleep as InlineSleep;
    }
}
