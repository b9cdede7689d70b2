//! The JSON form of a service config. Each type refuses the values that A6 does not allow.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tonic::Code;

/// The longest text that is read.
const SIZE_LIMIT: usize = 4 << 20;
/// A6 treats any higher `maxAttempts` as this.
const MOST_ATTEMPTS: u32 = 5;
/// The range of protobuf's `Duration`.
const MOST_SECONDS: u64 = 315_576_000_000;

/// Why a [`ServiceConfig`](super::ServiceConfig) could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServiceConfigError {
    path: String,
    message: String,
}

impl ServiceConfigError {
    pub(super) fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    /// Where the fault is, as in `methodConfig[0].retryPolicy.maxBackoff`. It is empty for the
    /// text as a whole.
    #[must_use]
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for ServiceConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = if self.path.is_empty() { "" } else { " at " };
        write!(f, "invalid service config{at}{}: {}", self.path, self.message)
    }
}

impl Error for ServiceConfigError {}

pub(super) fn parse(text: &str) -> Result<Document, ServiceConfigError> {
    if text.len() > SIZE_LIMIT {
        let message = format!("it is longer than the limit of {} MiB", SIZE_LIMIT >> 20);
        return Err(ServiceConfigError::new("", message));
    }
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let document = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let path = error.path().to_string();
        // `.` is the top, and `?` a key that could not be read.
        ServiceConfigError::new(path.trim_end_matches(['.', '?']), error.inner().to_string())
    })?;
    json.end().map_err(|error| ServiceConfigError::new("", error.to_string()))?;
    Ok(document)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct Document {
    pub(super) method_config: Option<Vec<Entry>>,
    pub(super) retry_throttling: Option<Throttling>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct Entry {
    pub(super) name: Option<Vec<Name>>,
    pub(super) timeout: Option<Seconds>,
    pub(super) retry_policy: Option<RetryPolicy>,
    pub(super) hedging_policy: Option<HedgingPolicy>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `service` and `method`")]
pub(super) struct Name {
    pub(super) service: Option<String>,
    pub(super) method: Option<String>,
}

/// A6 requires `maxAttempts` and the codes, but Google's own configs leave them out.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct RetryPolicy {
    pub(super) max_attempts: Option<Attempts>,
    pub(super) initial_backoff: Backoff,
    pub(super) max_backoff: Backoff,
    pub(super) backoff_multiplier: Positive,
    pub(super) retryable_status_codes: Option<Vec<StatusCode>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct HedgingPolicy {
    pub(super) max_attempts: Attempts,
    pub(super) hedging_delay: Option<Seconds>,
    pub(super) non_fatal_status_codes: Option<Vec<StatusCode>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub(super) struct Throttling {
    pub(super) max_tokens: MaxTokens,
    pub(super) token_ratio: Thousandths,
}

/// Defines a value that `$read` takes from JSON, and what to say when it gives `None`.
macro_rules! value {
    ($name:ident($type:ty), $expected:literal, $read:expr) => {
        #[derive(Clone, Copy, Debug, Deserialize)]
        #[serde(try_from = "Value")]
        pub(super) struct $name(pub(super) $type);

        impl TryFrom<Value> for $name {
            type Error = &'static str;

            fn try_from(value: Value) -> Result<Self, Self::Error> {
                let read: fn(&Value) -> Option<$type> = $read;
                read(&value).map(Self).ok_or(concat!("expected ", $expected))
            }
        }
    };
}

value!(
    Seconds(Duration),
    "seconds such as \"30s\" or \"0.25s\", with at most nine decimals",
    seconds
);
value!(Backoff(Duration), "seconds above zero, such as \"1s\" or \"0.25s\"", |value| {
    seconds(value).filter(|wait| !wait.is_zero())
});
value!(Positive(f64), "a number above zero", |value| number(value).filter(|&it| it > 0.0));
value!(Attempts(u32), "a whole number of at least 2, which counts the first attempt", |value| {
    let count = number(value).filter(|&it| it >= 2.0 && it.fract() == 0.0)?;
    Some(whole(count).min(MOST_ATTEMPTS))
});
value!(Thousandths(u32), "a number of at least 0.001", thousandths);
value!(MaxTokens(u32), "a number above zero and at most 1000", |value| {
    thousandths(value).filter(|&it| it <= 1_000_000)
});
value!(StatusCode(Code), "a status code such as \"UNAVAILABLE\", or its number from 0 to 16", code);

/// Protobuf's JSON allows a number in quotes.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|it| it.is_finite())
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
fn whole(number: f64) -> u32 {
    number as u32
}

/// Further decimals are dropped.
fn thousandths(value: &Value) -> Option<u32> {
    // In binary, 1.001 × 1000 falls just short of 1001.
    Some(whole(number(value)? * 1000.0 + 1e-6)).filter(|&it| it > 0)
}

fn seconds(value: &Value) -> Option<Duration> {
    let text = value.as_str()?.strip_suffix('s')?;
    let (seconds, decimals) = text.split_once('.').unwrap_or((text, ""));
    let digits = [seconds, decimals].concat();
    if digits.is_empty() || decimals.len() > 9 || !digits.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let seconds = format!("0{seconds}").parse().ok().filter(|&it| it <= MOST_SECONDS)?;
    Some(Duration::new(seconds, format!("{decimals:0<9}").parse().ok()?))
}

fn code(value: &Value) -> Option<Code> {
    let name = value.as_str().unwrap_or_default().replace('_', "");
    let is_meant = |&it: &i32| {
        number(value) == Some(it.into()) || name.eq_ignore_ascii_case(&code_name(it.into()))
    };
    (0..=Code::Unauthenticated.into()).find(is_meant).map(Code::from)
}

/// The failure type of a status with this code.
pub(super) fn code_name(code: Code) -> String {
    format!("{code:?}")
}
