//! The expansion does not depend on the names in the user's scope.

mod shadowed {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types, unused_macros)]

    mod core {}
    mod std {}
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Option;
    struct Result;
    struct Box;
    struct f64;
    struct bool;
    struct str;
    macro_rules! concat {
        () => {};
    }
    macro_rules! matches {
        () => {};
    }

    pub mod renamed {
        pub use ::method_retry::*;
    }

    #[derive(renamed::Failure)]
    #[failure(crate = renamed)]
    pub enum Fault {
        Soft,
        Hard,
    }

    const HALF: ::core::primitive::u8 = 2;

    #[renamed::method_retry(
        crate = renamed,
        initial_interval_ms = HALF * 2,
        attempt_timeout_secs = 1.5,
        do_not_retry = [Fault::Hard, "Hard"],
        map_aborted = |_| Fault::Hard,
        attempt = attempt,
    )]
    pub async fn run(__returns: u8, __cut: u8) -> ::core::result::Result<u8, Fault> {
        if attempt.number() < 3 {
            return ::core::result::Result::Err(Fault::Soft);
        }
        ::core::result::Result::Ok(__returns + __cut)
    }
}

#[tokio::test(start_paused = true)]
async fn shadowed_names_and_a_renamed_crate_work() {
    assert_eq!(shadowed::run(1, 2).await.ok(), Some(3));
}
