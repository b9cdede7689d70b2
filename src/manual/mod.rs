//! The manual, by task.
//!
//! | To | Read |
//! |---|---|
//! | Start | [The attribute](macro@crate::method_retry), [`from_backon_or_tokio_retry`], [`from_temporal_or_cadence`], [`runtimes`] |
//! | Repeat only what is safe | [`classification`], [`idempotency`], [`nested_retries`] |
//! | Get through an incident | [`outages`], [`deadlines_and_shutdown`], [`hedging`], [`visibility`] |
//! | Change a policy at run time | [`merging`], [`config_files`], [`policies_by_name`] |
//! | Call a server | [`http_and_grpc_errors`], [`grpc_channels`], [`tokens_and_schedules`] |
//! | Retry other kinds of code | [`traits`], [`closures_and_tower`], [`long_lived_work`] |
//! | Test without waiting | [`testing`] |
//!
//! # In the repository
//!
//! These folders each have a README.
//!
//! | Folder | Subject |
//! |---|---|
//! | `retry-conductor` | Conductor workers |
//! | `retry-temporal` | Temporal activities |
//! | `benches`, and the folders in it | Figures beside other crates, with their method |
//! | `examples/postgres` | A service that retries its transactions |

/// Makes a module of each page. A page's examples are tested if the features after its path are on.
///
/// A page defines its links as file names. `links.md` comes first, so its definitions win here.
macro_rules! pages {
    ($($(#[$after:meta])* $name:ident $path:literal $($feature:literal)*,)*) => {$(
        $(#[cfg(any(not(doctest), feature = $feature))])*
        #[doc = include_str!("links.md")]
        #[doc = include_str!($path)]
        $(#[$after])*
        pub mod $name {}
    )*};
}

pages! {
    classification "../../docs/classification.md",
    closures_and_tower "../../docs/closures-and-tower.md" "tower",
    config_files "../../docs/config.md" "yaml",
    deadlines_and_shutdown "../../docs/deadlines-and-shutdown.md",
    from_backon_or_tokio_retry "../../docs/from-backon-or-tokio-retry.md",
    from_temporal_or_cadence "../../docs/temporal-and-cadence.md",
    grpc_channels "../../docs/grpc.md" "grpc",
    hedging "../../docs/hedging.md" "tower",
    http_and_grpc_errors "../../docs/http.md" "reqwest",
    idempotency "../../docs/idempotency.md" "reqwest",
    long_lived_work "../../docs/long-lived-work.md" "stream",
    merging "../../docs/merging.md",
    nested_retries "../../docs/nested-retries.md",
    // Rustdoc copies no images, so the picture is written into the page in place of its link.
    #[doc = "\n<style>img[src='outage.svg'] { display: none }</style>\n"]
    #[doc = include_str!("../../docs/outage.svg")]
    outages "../../docs/outages.md",
    policies_by_name "../../docs/policies-by-name.md" "config" "yaml",
    runtimes "../../docs/runtimes.md" "futures-timer",
    testing "../../docs/testing.md",
    tokens_and_schedules "../../docs/tokens-and-schedules.md",
    traits "../../docs/traits.md",
    visibility "../../docs/visibility.md",
}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
