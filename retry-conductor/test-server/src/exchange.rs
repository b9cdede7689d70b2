use std::time::Instant;

use axum::body::Bytes;

use crate::{Fault, Route};

/// A request that the server received.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Its kind.
    pub route: Route,
    /// Its path and query, as sent.
    pub target: String,
    /// Its `X-Authorization` header.
    pub token: Option<String>,
    /// Its body.
    pub body: Bytes,
    /// When it arrived.
    pub received: Instant,
    /// The fault that it met.
    pub fault: Option<Fault>,
    /// The reply that [`Fault::DropReply`] kept from the client.
    pub lost_reply: Option<Bytes>,
}
