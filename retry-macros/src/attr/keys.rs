//! The keys of the attribute, and what to say of one that is not among them.

/// A key that sets a field of the policy.
pub(crate) struct Field {
    pub(crate) name: &'static str,
    /// Its variant of the core's `PolicyField`.
    pub(crate) variant: &'static str,
    pub(crate) value: Value,
    /// Run-time options can switch it off, so the core holds it in a second `Option`.
    pub(crate) is_limit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Duration,
    Factor,
    Count,
    Jitter,
}

/// The unit in which a duration is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Plain,
    Seconds,
    Millis,
}

const fn field(name: &'static str, variant: &'static str, value: Value, is_limit: bool) -> Field {
    Field { name, variant, value, is_limit }
}

#[rustfmt::skip]
const FIELDS: &[Field] = &[
    field("initial_interval", "InitialInterval", Value::Duration, false),
    field("backoff_coefficient", "BackoffCoefficient", Value::Factor, false),
    field("maximum_interval", "MaximumInterval", Value::Duration, false),
    field("maximum_attempts", "MaximumAttempts", Value::Count, true),
    field("expiration", "Expiration", Value::Duration, true),
    field("total_timeout", "TotalTimeout", Value::Duration, true),
    field("attempt_timeout", "AttemptTimeout", Value::Duration, true),
    field("attempt_timeout_multiplier", "AttemptTimeoutMultiplier", Value::Factor, false),
    field("maximum_attempt_timeout", "MaximumAttemptTimeout", Value::Duration, true),
    field("jitter", "Jitter", Value::Jitter, false),
    field("maximum_retry_after", "MaximumRetryAfter", Value::Duration, false),
    field("reset_after", "ResetAfter", Value::Duration, true),
];

const OTHER_KEYS: &[&str] = &[
    "preset",
    "name",
    "do_not_retry",
    "retry_only",
    "options",
    "budget",
    "hedge",
    "attempt",
    "retry_if",
    "classify",
    "retry_while",
    "on_retry",
    "no_clone",
    "map_aborted",
    "crate",
];

/// What other retry libraries call our keys, once `max` is read as `maximum`.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &[&str])] = &[
    ("initial_interval", &["delay", "interval", "initial_delay", "initial_retry_delay", "min_delay"]),
    ("backoff_coefficient", &["backoff", "factor", "multiplier", "retry_delay_multiplier"]),
    ("maximum_interval", &["maximum_delay", "maximum_retry_delay"]),
    ("maximum_attempts", &["attempts", "retries", "maximum_retries", "maximum_times"]),
    ("expiration", &["expiration_interval", "maximum_elapsed_time"]),
    ("total_timeout", &["deadline", "schedule_to_close_timeout"]),
    ("attempt_timeout", &["timeout", "initial_rpc_timeout", "start_to_close_timeout"]),
    ("attempt_timeout_multiplier", &["rpc_timeout_multiplier"]),
    ("maximum_attempt_timeout", &["maximum_rpc_timeout"]),
    ("jitter", &["jittered"]),
    ("do_not_retry", &["non_retryable", "non_retryable_error_types"]),
    ("retry_only", &["retry_on", "retryable", "retryable_codes", "retryable_status_codes"]),
    ("hedge", &["hedged", "hedging", "hedging_policy"]),
    ("retry_if", &["when"]),
    ("on_retry", &["notify"]),
];

/// The field that `key` sets.
pub(super) fn find_field(key: &str) -> Option<(&'static Field, Unit)> {
    FIELDS.iter().find_map(|field| {
        let unit = match (key.strip_prefix(field.name)?, field.value) {
            ("", _) => Unit::Plain,
            ("_secs", Value::Duration) => Unit::Seconds,
            ("_ms", Value::Duration) => Unit::Millis,
            _ => return None,
        };
        Some((field, unit))
    })
}

pub(super) fn is_known(key: &str) -> bool {
    OTHER_KEYS.contains(&key) || find_field(key).is_some()
}

/// The error message for an unknown key.
pub(super) fn unknown(key: &str) -> String {
    let names = || (FIELDS.iter().map(|field| field.name)).chain(OTHER_KEYS.iter().copied());
    let (stem, suffix) = normalize(key);
    let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&&*stem));
    let nearest = synonym.map(|(name, _)| *name).or_else(|| {
        let scored = names().map(|name| (strsim::damerau_levenshtein(&stem, name), name));
        let (distance, name) = scored.min()?;
        (distance <= name.len() / 3).then_some(name)
    });
    let Some(name) = nearest else {
        let all = names().collect::<Vec<_>>().join(", ");
        return format!("unknown key `{key}`; the keys are: {all}");
    };
    let is_duration = find_field(name).is_some_and(|(field, _)| field.value == Value::Duration);
    let advice = match suffix {
        Some(suffix) if is_duration => format!("`{name}{suffix}`"),
        None if is_duration => format!("`{name}_secs`, `{name}_ms`, or `{name}` with a `Duration`"),
        _ if stem.ends_with("retries") => format!("`{name}`, which counts the first attempt too"),
        _ => format!("`{name}`"),
    };
    format!("unknown key `{key}`: write {advice}")
}

/// The key in snake case and our vocabulary, and its unit apart.
fn normalize(key: &str) -> (String, Option<&'static str>) {
    let mut snake = String::new();
    let mut after_lowercase = false;
    for letter in key.chars() {
        if letter.is_uppercase() && after_lowercase {
            snake.push('_');
        }
        after_lowercase = letter.is_lowercase();
        snake.extend(letter.to_lowercase());
    }
    let mut words: Vec<_> = (snake.split(['_', '-']))
        .map(|word| if word == "max" { "maximum" } else { word })
        .collect();
    let suffix = match words.last().copied() {
        Some("s" | "sec" | "secs" | "second" | "seconds") => Some("_secs"),
        Some("ms" | "msec" | "millis" | "milliseconds") => Some("_ms"),
        _ => None,
    };
    let other_unit =
        matches!(words.last().copied(), Some("us" | "ns" | "mins" | "minutes" | "hours"));
    if suffix.is_some() || other_unit {
        words.pop();
    }
    (words.join("_"), suffix)
}
