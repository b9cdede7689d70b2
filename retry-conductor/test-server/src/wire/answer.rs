use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use axum::response::Response;
use hyper::body::Incoming;
use tower_service::Service;

use crate::state::{Shared, lock};
use crate::{Exchange, Fault, Route, api};

/// Answers one request. An error makes hyper close the connection without a word.
pub(super) async fn answer(
    server: Arc<Shared>,
    mut router: Router,
    request: Request<Incoming>,
) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    let body = read(Body::new(body)).await?;
    let route = Route::of(&head.method, head.uri.path(), &body);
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
