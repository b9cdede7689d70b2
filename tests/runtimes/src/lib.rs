//! Cases that run on smol, and as wasm under Node, against a real clock.
//!
//! A busy machine may be late, so they check that nothing happens early. What must not be waited
//! for takes an hour.

#![cfg(all(any(feature = "tokio", feature = "futures-timer"), any(test, target_family = "wasm")))]

/// Makes each async function a test: on smol, or as an export for `run.cjs` to run.
macro_rules! cases {
    ($(async fn $name:ident() $body:block)*) => {$(
        #[cfg(not(target_family = "wasm"))]
        #[test]
        fn $name() {
            smol::block_on(async $body);
        }

        #[cfg(target_family = "wasm")]
        #[wasm_bindgen::prelude::wasm_bindgen]
        pub async fn $name() $body
    )*};
}

mod budgets;
mod hedging;
mod long_lived;
mod scopes;
mod support;
mod timeouts;
mod verdicts;
mod waits;
