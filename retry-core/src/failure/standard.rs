//! [`Failure`] for the standard library's types and `anyhow::Error`.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::{Erased, ErasedError, Failure, as_error, find_failure};

/// Implements the flags, hint and details as those of another failure, if there is one.
macro_rules! forward {
    ($this:ident => $inner:expr) => {
        fn is_non_retryable(&$this) -> bool {
            $inner.is_some_and(Failure::is_non_retryable)
        }

        fn is_cancelled(&$this) -> bool {
            $inner.is_some_and(Failure::is_cancelled)
        }

        fn retry_after(&$this) -> Option<Duration> {
            $inner?.retry_after()
        }

        fn details(&$this) -> Option<&str> {
            $inner?.details()
        }
    };
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Failure + ?Sized> Failure for $pointer<T> {
            fn failure_type(&self) -> &str {
                T::failure_type(self)
            }

            forward!(self => Some(&**self));

            fn as_error(&self) -> Option<&(dyn Error + 'static)> {
                T::as_error(self)
            }

            fn __erased(&self) -> Option<Erased<'_>> {
                T::__erased(self)
            }
        }
    )*};
}

pointers!(Box, Arc);

macro_rules! erased {
    ($($erased:ty),*) => {$(
        /// Speaks for the first failure [found](find_failure) in it. With none, its type is empty.
        impl Failure for $erased {
            fn failure_type(&self) -> &str {
                self.erased().failures().next().map_or("", Failure::failure_type)
            }

            forward!(self => self.erased().failures().next());

            fn as_error(&self) -> Option<&(dyn Error + 'static)> {
                Some(self.erased().error)
            }

            fn __erased(&self) -> Option<Erased<'_>> {
                Some(self.erased())
            }
        }
    )*};
}

erased!(anyhow::Error, dyn Error, dyn Error + Send, dyn Error + Send + Sync);

/// Named after its kind, with the flags and hint of the failure that it wraps, if any.
impl Failure for io::Error {
    fn failure_type(&self) -> &str {
        kind_name(self.kind())
    }

    forward!(self => self.get_ref().and_then(|payload| find_failure(payload)));
    as_error!();

    fn __variant_name(variant: &str) -> Option<&'static str> {
        KIND_NAMES.iter().copied().find(|&name| name == variant)
    }
}

macro_rules! kinds {
    ($($kind:ident)*) => {
        const KIND_NAMES: &[&str] = &[$(stringify!($kind)),*];

        fn kind_name(kind: io::ErrorKind) -> &'static str {
            match kind {
                $(io::ErrorKind::$kind => stringify!($kind),)*
                _ => "Uncategorized",
            }
        }
    };
}

kinds! {
    AddrInUse AddrNotAvailable AlreadyExists ArgumentListTooLong BrokenPipe ConnectionAborted
    ConnectionRefused ConnectionReset CrossesDevices Deadlock DirectoryNotEmpty ExecutableFileBusy
    FileTooLarge HostUnreachable Interrupted InvalidData InvalidFilename InvalidInput IsADirectory
    NetworkDown NetworkUnreachable NotADirectory NotConnected NotFound NotSeekable Other OutOfMemory
    PermissionDenied QuotaExceeded ReadOnlyFilesystem ResourceBusy StaleNetworkFileHandle
    StorageFull TimedOut TooManyLinks UnexpectedEof Unsupported WouldBlock WriteZero
}

impl Failure for Infallible {
    fn failure_type(&self) -> &str {
        match *self {}
    }
}
