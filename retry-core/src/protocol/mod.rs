//! What the errors of network protocols mean for a retry.

#[cfg(any(feature = "reqwest", feature = "tonic"))]
mod connection;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "reqwest")]
mod reqwest;
#[cfg(feature = "tonic")]
mod tonic;
