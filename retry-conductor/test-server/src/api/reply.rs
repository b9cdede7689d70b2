use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::state::Shared;

pub(super) type Server = State<Arc<Shared>>;

/// An error as Conductor's exception mappers write it.
pub(super) fn error(status: StatusCode, message: &str) -> Response {
    let body = json!({ "status": status.as_u16(), "message": message, "retryable": false });
    (status, Json(body)).into_response()
}

pub(super) fn json_text(json: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}
