//! HTTP/1.1 exchanges over reused connections. No request is sent twice, and no redirect followed.

mod connector;
mod message;

use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use http_body_util::Full;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};

pub(super) use message::{Call, Reply, to_json};

use self::connector::{Connector, connector};
use crate::{InvalidSetting, RequestError};

/// Below the 60 s after which servers and load balancers commonly close an idle connection, so that
/// no request races with that.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);

pub(super) struct Transport {
    client: Client<Connector, Full<Bytes>>,
    max_reply_size: usize,
}

impl Transport {
    pub(super) fn new(
        root_certificates: &[Vec<u8>],
        max_reply_size: usize,
    ) -> Result<Self, InvalidSetting> {
        let client = Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .build(connector(root_certificates)?);
        Ok(Self { client, max_reply_size })
    }

    pub(super) async fn send(
        &self,
        call: &Call,
        token: Option<&HeaderValue>,
    ) -> Result<Reply, RequestError> {
        let response =
            self.client.request(call.to_request(token)).await.map_err(RequestError::connection)?;
        Reply::read(response, self.max_reply_size).await
    }
}
