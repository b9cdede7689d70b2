//! The REST routes.

mod auth;
mod polls;
mod reply;
mod router;
mod storage;
mod tasks;

pub(crate) use auth::refusal;
pub(crate) use router::router;
