//! Which errors are retried.

#[macro_use]
mod stops;

mod by_hand;
mod classify;
mod closures;
mod cuts;
mod derive;
mod descriptions;
mod errors;
mod flags;
mod look_alikes;
mod names;
mod nested;
mod once;
mod patterns;
#[cfg(all(feature = "reqwest", feature = "tonic", feature = "tower"))]
mod protocols;
mod retry_only;
#[cfg(all(feature = "eyre", feature = "tower"))]
mod stacks;
#[path = "../support/mod.rs"]
mod support;
mod wrappers;
