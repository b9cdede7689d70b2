//! Declares a function's annotation. The macro is chosen here, so that it follows this crate's
//! feature `config` rather than a feature of the user's crate.

/// Gives the `&'static Annotation`, and adds the function to the list of all functions.
#[cfg(feature = "config")]
#[doc(hidden)]
#[macro_export]
macro_rules! __annotation {
    ($name:expr, $keys:expr, $($error_type:tt)*) => {{
        static __LINK: $crate::expansion::ConfigLink = $crate::expansion::ConfigLink::unset();
        #[inline]
        fn __link() -> &'static $crate::expansion::ConfigLink {
            &__LINK
        }
        fn __error_type() -> $crate::expansion::ErrorType {
            $($error_type)*
        }
        const __ANNOTATION: &$crate::expansion::Annotation =
            &$crate::expansion::Annotation::new($name, $keys).linked(__link);
        $crate::expansion::inventory::submit! {
            $crate::AnnotatedFunction::__new(__ANNOTATION, &__LINK, __error_type)
        }
        __ANNOTATION
    }};
}

/// Gives the `&'static Annotation`.
#[cfg(not(feature = "config"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __annotation {
    ($name:expr, $keys:expr, $($error_type:tt)*) => {
        &$crate::expansion::Annotation::new($name, $keys)
    };
}

pub use __annotation as annotation;

/// Stands for a type that only its function can name, such as a generic parameter. As an `Error`,
/// it may have any failure name.
#[cfg(feature = "config")]
#[derive(Debug, thiserror::Error)]
#[error("unknown")]
pub struct Unknown;
