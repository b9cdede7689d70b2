//! Recognises a derived failure in a report that has been turned into a `Box<dyn Error>`.
//!
//! `?` and `io::Error::other` do that by boxing a private type, from which no downcast reaches the
//! outermost error. Two things still show: the box's size, and the variant's name, with which
//! `{:#?}` begins. They are enough to find its name and flags, though not its fields.

use std::backtrace::Backtrace;
use std::error::Error;
use std::fmt::{self, Write};

use super::carrier::Carrier;
use super::registry::Registration;

/// How many bytes each kind of report puts before its error.
const HEADERS: &[usize] = &[
    // anyhow's vtable and backtrace.
    size_of::<(usize, Option<Backtrace>)>(),
    // eyre's vtable and handler.
    #[cfg(feature = "eyre")]
    (3 * size_of::<usize>()),
];

/// A stand-in for the failure in `error`, if that is a boxed report of one.
pub(super) fn recognise(error: &dyn Error) -> Option<&'static Carrier> {
    let fits = |size: usize| {
        let padded = |header: &usize| (header + size).next_multiple_of(align_of_val(error));
        HEADERS.iter().any(|header| padded(header) == size_of_val(error))
    };
    let types = Registration::all().filter(|it| !it.variants.is_empty() && fits(it.size));
    let mut variants = types.flat_map(|it| it.variants).peekable();
    variants.peek()?;
    // A report's plain `Debug` begins with its `Display`, and a derived `Debug` does not.
    if first_piece(format_args!("{error:?}")) != first_piece(format_args!("{error}")) {
        return None;
    }
    let name = first_piece(format_args!("{error:#?}"));
    let is_named = |carrier: &&Carrier| {
        carrier.path.is_some_and(|path| path.variant.map_or(path.matches(&name), |it| it == name))
    };
    // Where two types look alike, the firmer refusal is the safe one.
    let firmness =
        |it: &&Carrier| (it.flags.severity, !it.hides_causes, it.path.map(|it| it.of_type));
    variants.filter(is_named).max_by_key(firmness)
}

/// The first text that formatting writes. The rest is never formatted.
fn first_piece(arguments: fmt::Arguments<'_>) -> String {
    struct First(String);

    impl Write for First {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.push_str(piece);
            Err(fmt::Error)
        }
    }

    let mut first = First(String::new());
    _ = first.write_fmt(arguments);
    first.0
}
