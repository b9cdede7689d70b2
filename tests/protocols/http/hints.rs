//! The forms of `Retry-After`.

use std::time::{Duration, SystemTime};

use http::HeaderMap;
use method_retry::http::retry_after;

use crate::support::{ms, secs};

pub fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
    (pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))).collect()
}

#[test]
fn a_hint_is_seconds_or_a_date() {
    let sent = "Sun, 06 Nov 1994 08:49:37 GMT";
    for (hint, expected) in [
        (" 120 ", Some(secs(120))),
        ("99999999999999999999999", Some(secs(u64::MAX))),
        ("Sun, 06 Nov 1994 08:50:07 GMT", Some(secs(30))),
        ("Sunday, 06-Nov-94 08:50:07 GMT", Some(secs(30))),
        ("Sun Nov  6 08:50:07 1994", Some(secs(30))),
        ("Sun, 06 Nov 1994 08:00:00 GMT", Some(Duration::ZERO)),
        ("-5", None),
        ("299.997", Some(ms(299_997))),
        ("0.5", Some(ms(500))),
        ("30.", Some(secs(30))),
        ("30, 60", Some(secs(60))),
        ("1,5", None),
        ("1.2.3", None),
        (".", None),
        ("inf", None),
        ("NaN", None),
        ("", None),
        ("tomorrow", None),
    ] {
        assert_eq!(
            retry_after(&headers(&[("retry-after", hint), ("date", sent)])),
            expected,
            "{hint}"
        );
    }
    let year_2100 = SystemTime::UNIX_EPOCH + secs(4_102_444_800);
    let undated =
        retry_after(&headers(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])).unwrap();
    assert!(undated.abs_diff(year_2100.duration_since(SystemTime::now()).unwrap()) < secs(600));
}

#[test]
fn the_longest_of_several_hints_counts() {
    let repeated = headers(&[("retry-after", "soon"), ("retry-after", "9"), ("retry-after", "2")]);
    assert_eq!(retry_after(&repeated), Some(secs(9)));
}
