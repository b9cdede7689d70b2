//! Hedging, by subject.

mod attribute;
mod layer;
mod learning;
mod limits;
mod load;
mod races;
mod script;
mod sockets;
#[path = "../support/mod.rs"]
mod support;
mod visibility;
