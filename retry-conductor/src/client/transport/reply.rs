use std::time::Duration;

use http::StatusCode;
use reqwest::Response;
use serde_json::Value;

use crate::RequestError;

/// How the server's message starts, in a 500 for a request that it can never read.
const UNREADABLE: [&str; 3] =
    ["JSON parse error", "Required request body is missing", "Validation failed"];

/// A whole reply, of any status.
pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    retry_after: Option<Duration>,
    body: Vec<u8>,
}

impl Reply {
    pub(super) async fn read(mut response: Response, limit: usize) -> Result<Self, RequestError> {
        if response.content_length().is_some_and(|length| length > limit as u64) {
            return Err(RequestError::ReplyTooLarge { limit });
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(RequestError::connection)? {
            if chunk.len() > limit - body.len() {
                return Err(RequestError::ReplyTooLarge { limit });
            }
            body.extend_from_slice(&chunk);
        }
        let retry_after = method_retry::http::retry_after(response.headers());
        Ok(Self { status: response.status(), retry_after, body })
    }

    /// The body of a success, whoever sent it.
    pub(crate) fn success(&self) -> Result<&[u8], RequestError> {
        if self.status.is_success() {
            Ok(&self.body)
        } else if self.is_unreadable_request() {
            Err(RequestError::Unreadable)
        } else {
            Err(RequestError::Status { status: self.status, retry_after: self.retry_after })
        }
    }

    /// What `recognize` makes of a success. If nothing, the reply is taken for a gateway's, as is
    /// a redirect or a 404 that is not in Conductor's words.
    pub(crate) fn expect<T>(
        &self,
        recognize: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<T, RequestError> {
        let gateway =
            || RequestError::Gateway { status: self.status, retry_after: self.retry_after };
        if self.status.is_redirection()
            || self.status == StatusCode::NOT_FOUND && self.field("retryable").is_none()
        {
            return Err(gateway());
        }
        recognize(self.success()?).ok_or_else(gateway)
    }

    pub(crate) fn json(&self) -> Result<Value, RequestError> {
        self.expect(|body| serde_json::from_slice(body).ok())
    }

    pub(crate) fn expect_empty(&self) -> Result<(), RequestError> {
        self.expect(|body| body.trim_ascii().is_empty().then_some(()))
    }

    /// `POST /tasks` answers with the task's id.
    pub(crate) fn expect_id(&self, task_id: &str) -> Result<(), RequestError> {
        self.expect(|body| {
            let is_quoted_id =
                || serde_json::from_slice::<String>(body).is_ok_and(|id| id == task_id);
            (body.trim_ascii() == task_id.as_bytes().trim_ascii() || is_quoted_id()).then_some(())
        })
    }

    pub(crate) fn is_unreadable_request(&self) -> bool {
        self.status == StatusCode::INTERNAL_SERVER_ERROR
            && self.text_field("message").is_some_and(|message| {
                // A body that ended early was cut on its way, and may get through next time.
                UNREADABLE.iter().any(|start| message.starts_with(start))
                    && !message.contains("end-of-input")
            })
    }

    /// A field of an error's JSON body.
    pub(crate) fn field(&self, name: &str) -> Option<Value> {
        serde_json::from_slice::<Value>(&self.body).ok()?.get_mut(name).map(Value::take)
    }

    pub(crate) fn text_field(&self, name: &str) -> Option<String> {
        Some(self.field(name)?.as_str()?.to_owned())
    }
}
