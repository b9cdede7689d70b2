//! Tests against the Temporal server at `TEMPORAL_ADDRESS`.

mod activity;
mod agreement;
mod child;
mod crash;
mod harness;
mod local;
mod payment;
mod redaction;
mod verdict;
