use std::fmt::Display;

use http::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::RequestError;
use crate::InvalidSetting;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The server's address and path prefix, with no slash at the end.
#[derive(Debug)]
pub(super) struct BaseUrl(String);

impl BaseUrl {
    /// Its errors do not repeat the text, which may hold a password.
    pub(super) fn parse(text: &str) -> Result<Self, InvalidSetting> {
        let invalid = |problem| InvalidSetting::new("server URL", problem);
        let url =
            absolute(text).ok_or_else(|| invalid("write it like http://127.0.0.1:8080/api"))?;
        if url.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(invalid("it must not hold a user name or password"));
        }
        if text.contains(['?', '#']) {
            return Err(invalid("it must not have a query or fragment"));
        }
        Ok(Self(text.trim_end_matches('/').to_owned()))
    }

    /// `rest` must be encoded already.
    pub(super) fn join(&self, rest: impl Display) -> Result<Uri, RequestError> {
        Uri::try_from(format!("{}{rest}", self.0)).map_err(|_| RequestError::InvalidName)
    }

    pub(super) fn task(&self, task_id: &str, rest: impl Display) -> Result<Uri, RequestError> {
        self.join(format_args!("/tasks/{}{rest}", segment(task_id)?))
    }
}

/// An `http` or `https` URL with a host and, if it names a port, a valid one.
pub(super) fn absolute(text: &str) -> Option<Uri> {
    let url = Uri::try_from(text).ok()?;
    let authority = url.authority()?;
    let has_bad_port =
        authority.port().is_none() && !authority.as_str().ends_with(authority.host());
    let is_http = matches!(url.scheme_str(), Some("http" | "https"));
    (is_http && !authority.host().is_empty() && !has_bad_port).then_some(url)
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
