use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::{Method, Request};
use axum::response::Response;
use hyper::body::Incoming;
use tower_service::Service;

use super::Fault;
use crate::api;
use crate::server::{Shared, lock};

/// The kinds of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// A single or batch poll.
    Poll,
    /// `POST /tasks`, which also carries lease extensions.
    Update,
    /// `POST /tasks/update-v2`.
    UpdateV2,
    /// `POST /tasks/{id}/ack`.
    Ack,
    /// `POST /token`.
    Token,
    /// A request for a payload's location.
    Location,
    /// A download from payload storage.
    Download,
    /// An upload to payload storage.
    Upload,
    /// Anything else, such as reading a task or writing its log.
    Other,
}

impl Route {
    fn of(method: &Method, path: &str) -> Self {
        match path {
            "/api/tasks" => Self::Update,
            "/api/tasks/update-v2" => Self::UpdateV2,
            "/api/token" => Self::Token,
            "/api/tasks/externalstoragelocation" => Self::Location,
            _ if path.starts_with("/api/tasks/poll/") => Self::Poll,
            _ if path.starts_with("/storage/") && method == Method::PUT => Self::Upload,
            _ if path.starts_with("/storage/") => Self::Download,
            _ if path.ends_with("/ack") => Self::Ack,
            _ => Self::Other,
        }
    }
}

/// A request that the server received.
#[derive(Clone, Debug)]
pub struct Exchange {
    /// Its kind.
    pub route: Route,
    /// Its path and query, as sent.
    pub target: String,
    /// Its `X-Authorization` header.
    pub token: Option<String>,
    /// Its body.
    pub body: Bytes,
    /// When it arrived.
    pub received: Instant,
    /// The fault that it met.
    pub fault: Option<Fault>,
    /// The reply that [`Fault::DropReply`] kept from the client.
    pub lost_reply: Option<Bytes>,
}

/// Answers one request. An error makes hyper close the connection without a word.
pub(super) async fn answer(
    server: Arc<Shared>,
    mut router: Router,
    request: Request<Incoming>,
) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    let body = read(Body::new(body)).await?;
    let route = Route::of(&head.method, head.uri.path());
    let token = head.headers.get("x-authorization").and_then(|token| token.to_str().ok());
    let fault = lock(&server.faults).next(route);
    let position = server.options.record.then(|| {
        let mut exchanges = lock(&server.exchanges);
        exchanges.push(Exchange {
            route,
            target: head.uri.to_string(),
            token: token.map(str::to_owned),
            body: body.clone(),
            received: Instant::now(),
            fault: fault.clone(),
            lost_reply: None,
        });
        exchanges.len() - 1
    });
    if !server.options.latency.is_zero() {
        tokio::time::sleep(server.options.latency).await;
    }

    match fault {
        Some(Fault::DropRequest) => return Err(io::ErrorKind::ConnectionAborted.into()),
        Some(Fault::EndlessReply) => return Ok(endless()),
        Some(Fault::Reply { status, header, body }) => {
            let mut reply = Response::builder().status(status);
            if let Some((name, value)) = header {
                reply = reply.header(name, value);
            }
            return reply.body(body.into()).map_err(io::Error::other);
        }
        Some(Fault::DropReply | Fault::DelayReply(_)) | None => {}
    }

    let needs_token = !matches!(route, Route::Token | Route::Download | Route::Upload);
    if needs_token && let Some(refusal) = api::refusal(&server, token) {
        return Ok(refusal);
    }
    let Ok(reply) = router.call(Request::from_parts(head, Body::from(body))).await;

    match fault {
        Some(Fault::DelayReply(delay)) => tokio::time::sleep(delay).await,
        Some(Fault::DropReply) => {
            let lost = read(reply.into_body()).await?;
            if let Some(position) = position {
                lock(&server.exchanges)[position].lost_reply = Some(lost);
            }
            return Err(io::ErrorKind::ConnectionAborted.into());
        }
        _ => {}
    }
    Ok(reply)
}

async fn read(body: Body) -> io::Result<Bytes> {
    to_bytes(body, usize::MAX).await.map_err(io::Error::other)
}

fn endless() -> Response {
    let chunk = Ok::<_, Infallible>(Bytes::from_static(&[b' '; 4096]));
    Response::new(Body::from_stream(futures_util::stream::repeat(chunk)))
}
