//! The `grpc-timeout` header: up to eight digits and a unit.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};

const HEADER: HeaderName = HeaderName::from_static("grpc-timeout");
const MOST: u32 = 99_999_999;
const UNITS: [(char, Duration); 6] = [
    ('n', Duration::from_nanos(1)),
    ('u', Duration::from_micros(1)),
    ('m', Duration::from_millis(1)),
    ('S', Duration::from_secs(1)),
    ('M', Duration::from_secs(60)),
    ('H', Duration::from_secs(3600)),
];

/// The timeout that the caller set, if it is well formed.
pub(super) fn read(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(HEADER)?.to_str().ok()?;
    UNITS
        .iter()
        .find_map(|&(name, unit)| Some(unit * text.strip_suffix(name)?.parse::<u32>().ok()?))
}

/// Rounds up, so that the server never gives up before the client. Whole milliseconds give most
/// first attempts the same header, which HTTP/2 then need not send again.
pub(super) fn write(headers: &mut HeaderMap, left: Duration) {
    let (count, name) = (UNITS[2..].iter())
        .map(|&(name, unit)| (left.as_nanos().div_ceil(unit.as_nanos()).max(1), name))
        .find(|&(count, _)| count <= MOST.into())
        .unwrap_or((MOST.into(), 'H'));
    let value = HeaderValue::try_from(format!("{count}{name}")).expect("digits and a letter");
    headers.insert(HEADER, value);
}
