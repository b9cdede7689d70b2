//! Policies in files and environment variables.

#![cfg(feature = "yaml")]

mod durations;
mod options;
mod settings;
#[path = "../support/mod.rs"]
mod support;
mod yaml;

use method_retry::RetrySettings;

fn section(keys: &str) -> Result<RetrySettings, String> {
    let file = format!("name: demo\nretry:\n  {}\n", keys.replace("; ", "\n  "));
    RetrySettings::from_yaml(&file).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
