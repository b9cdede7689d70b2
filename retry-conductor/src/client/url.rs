use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;

use super::RequestError;

/// The HTTP client sends no longer URL.
const LONGEST_URL: usize = 65_534;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The server's address and path prefix, with no slash at the end.
#[derive(Debug)]
pub(super) struct BaseUrl(String);

impl BaseUrl {
    /// Its errors do not repeat the text, which may hold a password.
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let url = absolute(text).ok_or("write it like http://127.0.0.1:8080/api")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("it must not hold a user name or password");
        }
        if url.query().is_some() || url.fragment().is_some() {
            return Err("it must not have a query or fragment");
        }
        Ok(Self(url.as_str().trim_end_matches('/').to_owned()))
    }

    pub(super) fn has_path(&self) -> bool {
        absolute(&self.0).is_some_and(|url| url.path() != "/")
    }

    /// `rest` must be encoded already.
    pub(super) fn join(&self, rest: impl Display) -> Result<Url, RequestError> {
        absolute(&format!("{}{rest}", self.0)).ok_or(RequestError::InvalidName)
    }

    pub(super) fn task(&self, task_id: &str, rest: impl Display) -> Result<Url, RequestError> {
        self.join(format_args!("/tasks/{}{rest}", segment(task_id)?))
    }
}

/// An `http` or `https` URL that can be sent.
pub(super) fn absolute(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "http" | "https") && url.as_str().len() <= LONGEST_URL).then_some(url)
}

pub(super) fn encoded(text: &str) -> impl Display {
    utf8_percent_encode(text, RESERVED)
}

/// No encoding keeps a server from reading these three as a different path.
pub(super) fn segment(text: &str) -> Result<impl Display, RequestError> {
    match text {
        "" | "." | ".." => Err(RequestError::InvalidName),
        _ => Ok(encoded(text)),
    }
}
