//! What lies between the socket and the routes: connections, TLS and the faults of a request.

mod answer;
mod listener;
mod tls;

pub(crate) use listener::accept;
pub use tls::Identity;
pub(crate) use tls::Tls;
