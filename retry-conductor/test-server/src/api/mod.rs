//! The REST routes.

mod auth;
mod polls;
mod storage;
mod tasks;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

pub(crate) use auth::{Tokens, refusal};

use crate::server::Shared;

type Server = State<Arc<Shared>>;

pub(crate) fn router(shared: Arc<Shared>) -> Router {
    let version = shared.options.version;
    let mut router = Router::new()
        .route("/api/token", post(auth::issue))
        .route("/api/tasks", post(tasks::update))
        .route("/api/tasks/poll/{task_type}", get(polls::single))
        .route("/api/tasks/poll/batch/{task_type}", get(polls::batch))
        .route("/api/tasks/externalstoragelocation", get(storage::locate))
        .route("/api/tasks/{id}", get(tasks::read))
        .route("/api/tasks/{id}/log", get(tasks::read_log).post(tasks::append_log))
        .route("/storage/{*path}", get(storage::download).put(storage::upload));
    if version.has_update_v2() {
        router = router.route("/api/tasks/update-v2", post(tasks::update_and_claim));
    }
    if !version.is_3x() {
        router = router.route("/api/tasks/{id}/ack", post(tasks::ack));
    }
    router
        .method_not_allowed_fallback(wrong_method)
        .layer(DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn wrong_method(State(server): Server, method: Method) -> Response {
    let status = if server.options.version.reports_wrong_method_as_500() {
        StatusCode::INTERNAL_SERVER_ERROR
    } else {
        StatusCode::METHOD_NOT_ALLOWED
    };
    error(status, &format!("Request method '{method}' is not supported"))
}

fn error(status: StatusCode, message: &str) -> Response {
    let body = json!({ "status": status.as_u16(), "message": message, "retryable": false });
    (status, Json(body)).into_response()
}

fn json_text(json: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}
