use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::polls;
use super::reply::{Server, error, json_text};
use crate::LogEntry;
use crate::engine::{Applied, Rejection, Update, now_millis};
use crate::state::Shared;

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        match self {
            Self::Unreadable => error(
                StatusCode::INTERNAL_SERVER_ERROR,
                "JSON parse error: Cannot deserialize value",
            ),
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

/// Gives the task's position once the update is stored.
async fn apply(server: &Arc<Shared>, update: Update) -> Result<usize, Rejection> {
    let (index, applied) = server.engine().update(update)?;
    if let Applied::Partly(extension) = applied {
        // Spawned, because the server carries on if the client hangs up.
        let server = server.clone();
        let write = tokio::spawn(async move {
            tokio::time::sleep(server.options.extension_window).await;
            server.engine().end_extension(*extension);
        });
        let _ = write.await;
    }
    Ok(index)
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
    let index = apply(&server, parse(&headers, &body)?).await?;
    let id = server.engine().tasks[index].id.clone();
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
    let index = match apply(&server, update).await {
        // This route's validation throws an exception that Conductor does not map.
        Err(Rejection::MissingId) => {
            let message = "Validation failed for argument [0] in updateTaskV2";
            return Ok(error(StatusCode::INTERNAL_SERVER_ERROR, message));
        }
        applied => applied?,
    };
    let queue = server.engine().tasks[index].queue();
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

pub(super) async fn append_log(
    State(server): Server,
    Path(id): Path<String>,
    log: String,
) -> Response {
    if log.is_empty() {
        return error(StatusCode::INTERNAL_SERVER_ERROR, "Required request body is missing");
    }
    let mut engine = server.engine();
    if let Some(index) = engine.find(&id) {
        engine.tasks[index].logs.push(LogEntry {
            log,
            task_id: Some(id),
            created_time: now_millis(),
        });
    }
    StatusCode::OK.into_response()
}

pub(super) async fn read_log(State(server): Server, Path(id): Path<String>) -> Response {
    let engine = server.engine();
    match engine.find(&id).map(|index| &engine.tasks[index].logs) {
        Some(logs) if !logs.is_empty() => Json(logs).into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}
