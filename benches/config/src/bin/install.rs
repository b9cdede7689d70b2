//! Times a config of 1,000 selectors over 5,000 functions.

use std::collections::BTreeSet;
use std::time::Instant;

use method_retry::{RetryConfig, functions};

macro_rules! five_functions {
    ($($name:ident)*) => {$(
        #[allow(dead_code)]
        #[method_retry::method_retry(initial_interval_ms = 10)]
        fn $name() -> std::io::Result<()> {
            Ok(())
        }
    )*};
}

/// Ten modules for each `*`, one level inside another.
macro_rules! modules {
    () => { five_functions!(create read update delete list); };
    (* $($rest:tt)*) => { modules!([$($rest)*] m0 m1 m2 m3 m4 m5 m6 m7 m8 m9); };
    ($rest:tt $($name:ident)+) => { $(mod $name { modules!(@inside $rest); })+ };
    (@inside [$($rest:tt)*]) => { modules!($($rest)*); };
}

// Lints and debug builds need not compile them all.
#[cfg(debug_assertions)]
modules!(*);
#[cfg(not(debug_assertions))]
modules!(* * *);

fn main() {
    let began = Instant::now();
    let modules: BTreeSet<_> =
        functions().filter_map(|it| Some(it.name().rsplit_once("::")?.0)).collect();
    let settings =
        ": { maximum_attempts: 3, attempt_timeout: off, total_timeout: 5s, budget: breaker }\n";
    let file: String = modules.iter().flat_map(|&module| [module, settings]).collect();
    RetryConfig::from_yaml(&file).unwrap().install().unwrap();
    let (selectors, functions) = (modules.len(), functions().count());
    println!("{selectors} selectors over {functions} functions: {:?}", began.elapsed());
}
