use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::reply::{Server, error};
use crate::state::{Shared, lock};

const TOKEN_PREFIX: &str = "bearer-of-secrets-";

pub(super) async fn issue(State(server): Server, Json(body): Json<Value>) -> Response {
    let Some((key, secret)) = server.options.credentials else {
        return error(StatusCode::NOT_FOUND, "No static resource api/token");
    };
    if body["keyId"] != key || body["keySecret"] != secret {
        return error(StatusCode::UNAUTHORIZED, "Invalid access key");
    }
    let tokens = &mut *lock(&server.tokens);
    tokens.push(server.options.token_uses);
    Json(json!({ "token": format!("{TOKEN_PREFIX}{}", tokens.len() - 1) })).into_response()
}

/// Spends one use of the token, or gives the reply that refuses it.
pub(crate) fn refusal(server: &Shared, token: Option<&str>) -> Option<Response> {
    server.options.credentials?;
    let tokens = &mut *lock(&server.tokens);
    let number = token.and_then(|token| token.strip_prefix(TOKEN_PREFIX)?.parse::<usize>().ok());
    let (status, code) = match number.and_then(|number| tokens.get_mut(number)) {
        None => (StatusCode::FORBIDDEN, "INVALID_TOKEN"),
        Some(0) => (StatusCode::UNAUTHORIZED, "EXPIRED_TOKEN"),
        Some(uses) => {
            *uses -= 1;
            return None;
        }
    };
    Some((status, Json(json!({ "error": code }))).into_response())
}
