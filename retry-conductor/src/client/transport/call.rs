use bytes::Bytes;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Method};
use reqwest::{Request, Url};
use serde::Serialize;

const JSON: HeaderValue = HeaderValue::from_static("application/json");

/// A request that can be sent any number of times.
pub(crate) struct Call {
    method: Method,
    url: Url,
    content_type: Option<HeaderValue>,
    body: Bytes,
    /// How many tasks the reply may hold, each as large as `max_reply_size`.
    pub(super) batch_size: usize,
}

impl Call {
    pub(crate) fn get(url: Url) -> Self {
        Self { method: Method::GET, url, content_type: None, body: Bytes::new(), batch_size: 1 }
    }

    pub(crate) fn get_batch(url: Url, batch_size: usize) -> Self {
        Self { batch_size, ..Self::get(url) }
    }

    pub(crate) fn post_json(url: Url, value: &impl Serialize) -> Self {
        Self::post(url, to_json(value))
    }

    pub(crate) fn post(url: Url, json: Bytes) -> Self {
        Self { method: Method::POST, content_type: Some(JSON), body: json, ..Self::get(url) }
    }

    pub(crate) fn post_text(url: Url, text: Bytes) -> Self {
        let content_type = Some(HeaderValue::from_static("text/plain; charset=utf-8"));
        Self { content_type, ..Self::post(url, text) }
    }

    /// An upload to a presigned URL. On S3 the signature covers the content type.
    pub(crate) fn put_payload(url: Url, json: Bytes) -> Self {
        Self { method: Method::PUT, ..Self::post(url, json) }
    }

    pub(super) fn to_request(&self, token: Option<&HeaderValue>) -> Request {
        let mut request = Request::new(self.method.clone(), self.url.clone());
        let headers = request.headers_mut();
        if let Some(token) = token {
            headers.insert(const { HeaderName::from_static("x-authorization") }, token.clone());
        }
        if self.method == Method::PUT {
            // Azure needs this, and other stores ignore it.
            headers.insert("x-ms-blob-type", HeaderValue::from_static("BlockBlob"));
        }
        if let Some(content_type) = &self.content_type {
            headers.insert(CONTENT_TYPE, content_type.clone());
            if self.body.is_empty() {
                // The length would be left out, which some proxies answer with 411.
                headers.insert(CONTENT_LENGTH, HeaderValue::from(0));
            }
            *request.body_mut() = Some(self.body.clone().into());
        }
        request
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).expect("the protocol's types have only string keys").into()
}
