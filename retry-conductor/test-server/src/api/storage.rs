use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::Server;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LocationQuery {
    path: String,
    operation: String,
    payload_type: String,
}

pub(super) async fn locate(
    State(server): Server,
    Query(query): Query<LocationQuery>,
) -> Result<Json<Value>, StatusCode> {
    let path = match (&*query.operation, &*query.payload_type) {
        _ if !server.options.storage => return Ok(Json(json!({ "path": "unreachable.json" }))),
        ("READ", "TASK_INPUT" | "TASK_OUTPUT") => query.path,
        ("WRITE", "TASK_OUTPUT") => {
            let payloads = &mut server.engine().payloads;
            let path = format!("task/output/uploaded-{}.json", payloads.len());
            payloads.insert(path.clone(), Bytes::new());
            path
        }
        _ => return Err(StatusCode::BAD_REQUEST),
    };
    let uri = format!("{}/storage/{path}?signature=presigned", server.origin);
    Ok(Json(json!({ "uri": uri, "path": path })))
}

pub(super) async fn download(
    State(server): Server,
    Path(path): Path<String>,
) -> Result<Bytes, StatusCode> {
    server.engine().payloads.get(&path).cloned().ok_or(StatusCode::NOT_FOUND)
}

/// The content type is part of what S3's URL signs.
pub(super) async fn upload(
    State(server): Server,
    Path(path): Path<String>,
    headers: HeaderMap,
    payload: Bytes,
) -> Result<(), (StatusCode, &'static str)> {
    if headers.get(header::CONTENT_TYPE).is_none_or(|label| label != "application/json") {
        return Err((StatusCode::FORBIDDEN, "<Error><Code>SignatureDoesNotMatch</Code></Error>"));
    }
    server.engine().payloads.insert(path, payload);
    Ok(())
}
