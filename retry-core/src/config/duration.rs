//! Durations as people write them.

use std::time::Duration;

use jiff::fmt::friendly::{self, SpanPrinter};
use jiff::fmt::temporal;
use jiff::{Span, SpanRelativeTo};

pub(super) const NEGATIVE: &str = "a duration must not be negative";
pub(super) const NO_UNIT: &str = "a duration needs a unit, as in `500ms`, `30s` or `PT30S`";
pub(super) const UNREADABLE: &str =
    "expected a duration such as `100ms`, `2m 30s` or `PT0.1S`, with at most nine decimals";
const CALENDAR: &str =
    "months and years have no fixed length: for minutes, write `2m` or `PT2M` rather than `P2M`";

/// Reads ISO 8601, with or without its `P`, or jiff's friendly format, in either letter case.
pub(super) fn parse(text: &str) -> Result<Duration, &'static str> {
    // In this order `2m` is minutes and `2M` is months, as each format has it.
    let spellings = [text.to_owned(), format!("P{text}"), text.to_lowercase()];
    let read = spellings.iter().find_map(|spelling| {
        let exact = (friendly::SpanParser::new().parse_unsigned_duration(spelling))
            .or_else(|_| temporal::SpanParser::new().parse_unsigned_duration(spelling));
        (exact.ok().map(Ok)).or_else(|| spelling.parse().ok().map(with_days))
    });
    read.unwrap_or(Err(if text.contains('-') { NEGATIVE } else { UNREADABLE }))
}

fn with_days(span: Span) -> Result<Duration, &'static str> {
    let signed = (span.to_duration(SpanRelativeTo::days_are_24_hours())).map_err(|_| CALENDAR)?;
    signed.try_into().map_err(|_| NEGATIVE)
}

pub(super) fn print(duration: Duration) -> String {
    SpanPrinter::new().unsigned_duration_to_string(&duration)
}
