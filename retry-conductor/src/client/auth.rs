use std::time::Duration;

use http::{HeaderValue, StatusCode};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::RequestError;
use super::transport::{Call, Reply, Transport};
use crate::InvalidSetting;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Credentials {
    pub(super) key_id: String,
    pub(super) key_secret: String,
}

#[derive(Clone)]
struct Token {
    /// None where the server has no authentication.
    header: Option<HeaderValue>,
    fetched: Instant,
    /// Tells a refused token from its successor, even if the server sent the same text again.
    generation: u64,
}

/// Adds the Orkes token to requests, and renews it.
pub(super) struct Authenticator {
    fetch: Call,
    lifetime: Duration,
    /// Held during a fetch, so that many requests share one.
    token: Mutex<Option<Token>>,
}

impl Authenticator {
    pub(super) fn new(
        url: Url,
        credentials: &Credentials,
        lifetime: Duration,
    ) -> Result<Self, InvalidSetting> {
        if credentials.key_id.is_empty() || credentials.key_secret.is_empty() {
            return Err(InvalidSetting::new("credentials", "the key id or the secret is empty"));
        }
        Ok(Self { fetch: Call::post_json(url, credentials), lifetime, token: Mutex::new(None) })
    }

    /// A refused token means that the server did nothing, so the one replay is always safe.
    pub(super) async fn send(
        &self,
        transport: &Transport,
        call: &Call,
    ) -> Result<Reply, RequestError> {
        let token = self.current(transport, None).await?;
        let reply = transport.send(call, token.header.as_ref()).await?;
        let was_needed = token.header.is_none() && reply.status == StatusCode::UNAUTHORIZED;
        if !was_needed && !refuses_token(&reply) {
            return Ok(reply);
        }
        let token = self.current(transport, Some(token.generation)).await?;
        let reply = transport.send(call, token.header.as_ref()).await?;
        if token.header.is_none() && reply.status == StatusCode::UNAUTHORIZED {
            // The server wants a token, so the 404 to the request for one was not its own.
            return Err(RequestError::Gateway { status: StatusCode::NOT_FOUND, retry_after: None });
        }
        if refuses_token(&reply) { Err(RequestError::TokenRefused) } else { Ok(reply) }
    }

    async fn current(
        &self,
        transport: &Transport,
        refused: Option<u64>,
    ) -> Result<Token, RequestError> {
        let mut cached = self.token.lock().await;
        if let Some(token) = &*cached
            && Some(token.generation) != refused
            && token.fetched.elapsed() < self.lifetime
        {
            return Ok(token.clone());
        }
        let header = read_token(&transport.send(&self.fetch, None).await?)?;
        let generation = cached.as_ref().map_or(0, |token| token.generation + 1);
        Ok(cached.insert(Token { header, fetched: Instant::now(), generation }).clone())
    }
}

fn read_token(reply: &Reply) -> Result<Option<HeaderValue>, RequestError> {
    #[derive(Deserialize)]
    struct Issued {
        token: String,
    }

    match reply.status {
        StatusCode::NOT_FOUND => Ok(None),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            Err(RequestError::CredentialsRefused(reply.status))
        }
        _ => {
            let mut header = serde_json::from_value::<Issued>(reply.json()?)
                .ok()
                .and_then(|issued| HeaderValue::try_from(issued.token).ok())
                .ok_or(RequestError::InvalidReply { expected: "a token" })?;
            header.set_sensitive(true);
            Ok(Some(header))
        }
    }
}

fn refuses_token(reply: &Reply) -> bool {
    matches!(reply.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
        && matches!(reply.text_field("error").as_deref(), Some("EXPIRED_TOKEN" | "INVALID_TOKEN"))
}
