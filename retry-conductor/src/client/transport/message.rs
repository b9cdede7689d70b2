use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Method, Request, Response, StatusCode, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use serde::Serialize;

use crate::RequestError;

/// A request that can be sent any number of times.
pub(crate) struct Call {
    method: Method,
    url: Uri,
    /// The header that says what the body is.
    label: Option<(HeaderName, HeaderValue)>,
    body: Bytes,
}

impl Call {
    pub(crate) fn get(url: Uri) -> Self {
        Self { method: Method::GET, url, label: None, body: Bytes::new() }
    }

    pub(crate) fn post_json(url: Uri, value: &impl Serialize) -> Self {
        Self::post(url, "application/json", to_json(value))
    }

    pub(crate) fn post_text(url: Uri, text: Bytes) -> Self {
        Self::post(url, "text/plain; charset=utf-8", text)
    }

    pub(crate) fn post(url: Uri, content_type: &'static str, body: Bytes) -> Self {
        let label = Some((CONTENT_TYPE, HeaderValue::from_static(content_type)));
        Self { method: Method::POST, url, label, body }
    }

    /// An upload to a presigned URL. A content type could break the signature. Azure needs the blob
    /// type, and other stores ignore it.
    pub(crate) fn put_payload(url: Uri, body: Bytes) -> Self {
        let label = Some((
            HeaderName::from_static("x-ms-blob-type"),
            HeaderValue::from_static("BlockBlob"),
        ));
        Self { method: Method::PUT, url, label, body }
    }

    pub(crate) fn with_url(&self, url: Uri) -> Self {
        Self {
            method: self.method.clone(),
            url,
            label: self.label.clone(),
            body: self.body.clone(),
        }
    }

    pub(crate) fn body_size(&self) -> usize {
        self.body.len()
    }

    pub(super) fn to_request(&self, token: Option<&HeaderValue>) -> Request<Full<Bytes>> {
        let mut request = Request::new(Full::new(self.body.clone()));
        *request.method_mut() = self.method.clone();
        *request.uri_mut() = self.url.clone();
        let headers = request.headers_mut();
        // `POST /tasks` answers in plain text.
        headers.insert(
            ACCEPT,
            const { HeaderValue::from_static("application/json, text/plain, */*") },
        );
        headers.extend(self.label.clone());
        if self.body.is_empty() && self.method != Method::GET {
            // hyper would leave the length out, which some proxies answer with 411.
            headers.insert(CONTENT_LENGTH, HeaderValue::from(0));
        }
        if let Some(token) = token {
            headers.insert(const { HeaderName::from_static("x-authorization") }, token.clone());
        }
        request
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).expect("the protocol's types have only string keys").into()
}

/// A whole reply, of any status.
pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    retry_after: Option<Duration>,
    body: Bytes,
}

impl Reply {
    pub(super) async fn read(
        response: Response<Incoming>,
        limit: usize,
    ) -> Result<Self, RequestError> {
        let (head, body) = response.into_parts();
        if body.size_hint().lower() > limit as u64 {
            return Err(RequestError::ReplyTooLarge { limit });
        }
        let body = Limited::new(body, limit).collect().await.map_err(|error| {
            if error.is::<LengthLimitError>() {
                RequestError::ReplyTooLarge { limit }
            } else {
                RequestError::connection(error)
            }
        })?;
        let retry_after = method_retry::http::retry_after(&head.headers);
        Ok(Self { status: head.status, retry_after, body: body.to_bytes() })
    }

    pub(crate) fn into_success(self) -> Result<Bytes, RequestError> {
        if self.status.is_success() {
            Ok(self.body)
        } else {
            Err(RequestError::Status { status: self.status, retry_after: self.retry_after })
        }
    }

    /// A string field of an error's JSON body.
    pub(crate) fn text_field(&self, name: &str) -> Option<String> {
        let body: serde_json::Value = serde_json::from_slice(&self.body).ok()?;
        Some(body.get(name)?.as_str()?.to_owned())
    }
}
