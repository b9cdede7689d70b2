use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;

use super::reply::{Server, error};
use super::{auth, polls, storage, tasks};
use crate::state::Shared;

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
        .fallback(no_route)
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

/// The web framework's own answer, which Conductor's exception mappers never see.
async fn no_route() -> Response {
    (StatusCode::NOT_FOUND, Json(json!({ "status": 404, "error": "Not Found" }))).into_response()
}
