use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::{Server, error, json_text, polls};
use crate::LogEntry;
use crate::engine::{Rejection, Update, now_millis};

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        match self {
            Self::Unreadable => error(StatusCode::INTERNAL_SERVER_ERROR, "JSON parse error"),
            Self::MissingId => error(StatusCode::BAD_REQUEST, "Validation failed"),
            Self::NotFound => error(StatusCode::NOT_FOUND, "No such task or workflow"),
        }
    }
}

fn parse(headers: &HeaderMap, body: &[u8]) -> Result<Update, Rejection> {
    let content_type = headers.get(header::CONTENT_TYPE);
    if !content_type.is_some_and(|value| value.as_bytes().starts_with(b"application/json")) {
        return Err(Rejection::Unreadable);
    }
    serde_json::from_slice(body).map_err(|_| Rejection::Unreadable)
}

pub(super) async fn update(
    State(server): Server,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Rejection> {
    let labels_id_as_text = server.options.version.is_3x();
    let accept = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let accepts_text =
        accept.is_none_or(|accept| accept.contains("text/plain") || accept.contains("*/*"));
    if labels_id_as_text && !accepts_text {
        return Ok(error(StatusCode::INTERNAL_SERVER_ERROR, "No acceptable representation"));
    }
    let mut engine = server.engine();
    let index = engine.update(parse(&headers, &body)?)?;
    let id = engine.tasks[index].id.clone();
    Ok(if labels_id_as_text { id.into_response() } else { json_text(id) })
}

pub(super) async fn update_and_claim(
    State(server): Server,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Rejection> {
    let update = parse(&headers, &body)?;
    let claims = update.status.is_terminal() || server.options.version.claims_after_any_update();
    let worker_id = update.worker_id.clone();
    let queue = {
        let mut engine = server.engine();
        let index = engine.update(update)?;
        engine.tasks[index].queue()
    };
    if !claims {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok(polls::claim_one(&server, &queue, worker_id.as_deref()).await)
}

pub(super) async fn ack(State(server): Server, Path(id): Path<String>) -> Json<bool> {
    let mut engine = server.engine();
    Json(engine.find(&id).is_some_and(|index| engine.ack(index)))
}

pub(super) async fn read(
    State(server): Server,
    Path(id): Path<String>,
) -> Result<Response, Rejection> {
    let engine = server.engine();
    let index = engine.find(&id).ok_or(Rejection::NotFound)?;
    Ok(json_text(engine.tasks[index].to_json()))
}

pub(super) async fn append_log(State(server): Server, Path(id): Path<String>, log: String) {
    let mut engine = server.engine();
    if let Some(index) = engine.find(&id) {
        engine.tasks[index].logs.push(LogEntry {
            log,
            task_id: Some(id),
            created_time: now_millis(),
        });
    }
}

pub(super) async fn read_log(State(server): Server, Path(id): Path<String>) -> Response {
    let engine = server.engine();
    match engine.find(&id).map(|index| &engine.tasks[index].logs) {
        Some(logs) if !logs.is_empty() => Json(logs).into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}
