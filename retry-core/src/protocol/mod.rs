//! What the errors of network protocols mean for a retry.

#[cfg(any(feature = "reqwest", feature = "tonic"))]
pub(crate) mod connection;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "reqwest")]
mod reqwest;
#[cfg(feature = "tonic")]
pub(crate) mod tonic;
