//! [`Failure`] for the standard library's types, and for anyhow's and eyre's reports.

use std::convert::Infallible;
use std::error::Error;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::chain::{Link, speak_for};
use super::definition::{Facts, Failure, Parked, View, park, plain_error};
use super::path::TypePath;
use super::registry::register;

/// Passes each method on to the value behind a pointer.
macro_rules! forward {
    () => {
        forward! {
            failure_type -> &str,
            is_non_retryable -> bool,
            can_be_overruled -> bool,
            is_cancelled -> bool,
            retry_after -> Option<Duration>,
            details -> Option<&str>,
            hides_causes -> bool,
            wrapped -> Option<&dyn Failure>,
            as_error -> Option<&(dyn Error + 'static)>,
            __facts -> Facts<'_>,
        }
    };
    ($($method:ident -> $result:ty,)+) => {$(
        fn $method(&self) -> $result {
            (**self).$method()
        }
    )+};
}

impl<T: Failure> Failure for Box<T> {
    forward!();
}

impl<T: Failure + ?Sized> Failure for Arc<T> {
    forward!();
}

impl<T: Failure + ?Sized> Failure for Rc<T> {
    forward!();
}

impl Failure for Box<dyn Error + Send + Sync> {
    forward!();

    fn __park(self) -> Option<Parked<Self>> {
        Some(park(self))
    }
}

macro_rules! boxes {
    ($($erased:ty),*) => {$(
        impl Failure for Box<$erased> {
            forward!();
        }
    )*};
}

boxes!(dyn Error, dyn Error + Send);
boxes!(dyn Failure + '_, dyn Failure + Send + '_, dyn Failure + Send + Sync + '_);

/// Implements `Failure` for a type that holds an error of any type, which `$view` shows.
macro_rules! erased {
    ($erased:ty, |$this:ident| $view:expr $(, $more:item)?) => {
        /// Speaks for the errors in it, and has the name of the outermost failure, or an empty one.
        impl Failure for $erased {
            fn failure_type(&self) -> &str {
                Link::with_causes(self).name.unwrap_or_default()
            }

            speak_for!(its causes);

            fn as_error(&self) -> Option<&(dyn Error + 'static)> {
                self.__facts().cause?.downcastable
            }

            fn __facts(&self) -> Facts<'_> {
                let $this = self;
                Facts::holding($view)
            }

            $($more)?
        }
    };
    (report $report:ty, $kind:path) => {
        erased!($report, |report| View::of_report($kind(report)),
            fn __park(self) -> Option<Parked<Self>> {
                Some(park(self))
            }
        );
        register!(context: $report);
    };
}

erased!(dyn Error, |error| View::of_error(error));
erased!(dyn Error + Send, |error| View::of_error(error));
erased!(dyn Error + Send + Sync, |error| View::of_error(error));
#[cfg(feature = "anyhow")]
erased!(report anyhow::Error, super::report::Report::Anyhow);
#[cfg(feature = "eyre")]
erased!(report eyre::Report, super::report::Report::Eyre);

register!(error_or_context: io::Error, Arc<dyn Error + Send + Sync>);
register!(error: Arc<dyn Error + Send>, Arc<dyn Error>);
register!(context: Box<dyn Error + Send + Sync>);
register!(value: Box<dyn Error + Send>, Box<dyn Error>);

/// Named after its kind, with the flags and hint of the errors that it wraps.
impl Failure for io::Error {
    fn failure_type(&self) -> &str {
        kind_name(self.kind())
    }

    speak_for!(its causes);
    plain_error!();

    fn __facts(&self) -> Facts<'_> {
        let name = Some(kind_name(self.kind()));
        Facts {
            name,
            path: Some(TypePath { of_type: "std::io::ErrorKind", variant: name }),
            // Its `source()` skips the error that it wraps.
            cause: self.get_ref().map(|payload| View::of_error(payload)),
            ..Facts::default()
        }
    }

    fn __variant_name(variant: &str) -> Option<&'static str> {
        let variant = variant.strip_prefix("ErrorKind::").unwrap_or(variant);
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
