//! HTTP/1.1 exchanges over reused connections. No request is sent twice, and no redirect followed.

mod call;
mod pool;
pub(super) mod proxy;
mod reply;
pub(super) mod tls;

pub(super) use call::{Call, to_json};
pub(super) use pool::{Network, Transport};
pub(super) use reply::Reply;
