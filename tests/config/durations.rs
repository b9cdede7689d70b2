//! Durations as people write them.

use std::time::Duration;

use crate::support::{ms, secs};
use crate::{assert_says, section};

#[test]
fn durations_read_as_people_write_them() {
    for (expected, spellings) in [
        (
            ms(1),
            &[
                "T0.001S", "PT0.001S", "pt0.001s", "t0,001s", "1ms", "1 ms", "0.001s", "1MS",
                "1000us",
            ][..],
        ),
        (secs(120), &["T2M", "T120S", "2m", "2 minutes", "2min", "120S", "00:02:00", "' 2m '"]),
        (ms(1500), &["1,5s", "1,50s", "1.500s", "1s, 500ms", "00:00:01,500"]),
        (secs(150), &["2m 30s", "2m30s", "2.5m", "PT2M30S"]),
        (secs(131_445), &["P1DT12H30M45S", "1DT12H30M45S", "p1dt12h30m45s", "1d 12h 30m 45s"]),
        (secs(86_400), &["P1D", "1D", "1 day"]),
        (Duration::from_nanos(1), &["PT0.000000001S", "1ns"]),
        (Duration::ZERO, &["0", "'0'", "0.0", "0s", "PT0S", "P0D", "~", ""]),
    ] {
        for text in spellings {
            let read = section(&format!("total-timeout: {text}")).map(|it| it.total_timeout);
            assert_eq!(read, Ok(expected), "{text}");
        }
    }
}

#[test]
fn a_number_in_groups_of_thousands_is_refused() {
    for text in ["30,000ms", "1,500 s", "1,000,000us", "1,500.5ms", "1m 30,000ms", "PT1,800S"] {
        let message = section(&format!("total-timeout: {text}")).unwrap_err();
        assert_says(&message, &[text, "thousands or decimals", "line 3"]);
    }
    for text in ["30 000ms", "30'000ms", "30_000ms", "1.000.000us", "1,00,000ms", "1.000,5ms"] {
        assert_says(&section(&format!("total-timeout: {text}")).unwrap_err(), &["total-timeout"]);
    }
}
