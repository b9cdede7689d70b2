//! Recognises `anyhow::Error` in a build without the feature `anyhow`.

use std::error::Error;
use std::ops::Deref;

use crate::failure::{ByDerefToFailure, Inspect, View};

/// An `anyhow::Error` whose causes can be read, but not its contexts.
pub trait UnseenAnyhow: Deref<Target = dyn Error + Send + Sync> {}

/// The type cannot be named here. These traits tell it from other libraries' reports.
#[cfg(not(feature = "anyhow"))]
impl<E> UnseenAnyhow for E where
    E: Deref<Target = dyn Error + Send + Sync> + From<std::fmt::Error> + std::panic::RefUnwindSafe
{
}

/// For a pointer to one, such as an `Arc`.
pub struct ByDerefToAnyhow;

impl<E: Deref<Target: UnseenAnyhow + Sized>> Inspect<E> for ByDerefToAnyhow {
    fn view(error: &E) -> View<'_> {
        ByDerefToFailure::view(&**error)
    }
}
