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
const AMBIGUOUS_COMMA: &str = "the comma could mark thousands or decimals: leave it out for \
                               thousands, or write a point for decimals";

/// Reads ISO 8601, with or without its `P`, or jiff's friendly format, in either letter case.
pub(super) fn parse(text: &str) -> Result<Duration, &'static str> {
    if may_group_thousands(text) {
        return Err(AMBIGUOUS_COMMA);
    }
    // In this order `2m` is minutes and `2M` is months, as each format has it.
    let spellings = [text.to_owned(), format!("P{text}"), text.to_lowercase()];
    let read = spellings.iter().find_map(|spelling| {
        let exact = (friendly::SpanParser::new().parse_unsigned_duration(spelling))
            .or_else(|_| temporal::SpanParser::new().parse_unsigned_duration(spelling));
        (exact.ok().map(Ok)).or_else(|| spelling.parse().ok().map(with_days))
    });
    read.unwrap_or(Err(if text.contains('-') { NEGATIVE } else { UNREADABLE }))
}

/// Both formats take a comma for a decimal mark, and would read `30,000ms` as 30 ms.
fn may_group_thousands(text: &str) -> bool {
    // With its colons, the number of `00:01:30,500` is too long to be a group.
    let mut numbers = text.split(|it: char| !it.is_ascii_digit() && !",:".contains(it));
    numbers.any(|number| {
        let mut groups = number.split(',');
        let first = groups.next().unwrap_or_default();
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups.any(|group| group.len() == 3)
    })
}

fn with_days(span: Span) -> Result<Duration, &'static str> {
    let signed = (span.to_duration(SpanRelativeTo::days_are_24_hours())).map_err(|_| CALENDAR)?;
    signed.try_into().map_err(|_| NEGATIVE)
}

pub(super) fn print(duration: Duration) -> String {
    SpanPrinter::new().unsigned_duration_to_string(&duration)
}
