use bytes::Bytes;
use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use super::transport::{Call, Reply, to_json};
use super::url::{absolute, encoded};
use super::{Client, RequestError, retries};
use crate::error_chain::describe;
use crate::{JsonObject, Task, TaskResult};

#[derive(Default, Deserialize)]
struct Location {
    uri: Option<String>,
    path: Option<String>,
}

impl Client {
    /// Replaces the placeholders of a task whose payloads are in external storage.
    pub(crate) async fn load_payloads(&self, task: &mut Task) -> Result<(), RequestError> {
        for (payload_type, path, data) in [
            ("TASK_INPUT", &task.external_input_payload_storage_path, &mut task.input_data),
            ("TASK_OUTPUT", &task.external_output_payload_storage_path, &mut task.output_data),
        ] {
            if let Some(path) = path.as_deref().filter(|path| !path.is_empty()) {
                *data = Box::pin(self.download(payload_type, path)).await?;
            }
        }
        Ok(())
    }

    /// Moves the output to external storage if it is large. If that fails it stays inline, where
    /// the server can still take it.
    pub(super) async fn store_large_output(
        &self,
        result: &mut TaskResult,
    ) -> Result<(), RequestError> {
        let output = to_json(&result.output_data);
        let limits = &self.0.output_limits;
        if output.len() > limits.refused_above {
            return Err(RequestError::OutputTooLarge {
                size: output.len(),
                limit: limits.refused_above,
            });
        }
        if limits.allow_inline(output.len()) {
            return Ok(());
        }
        match self.upload(output).await {
            Ok(path) => {
                result.output_data.clear();
                result.external_output_payload_storage_path = Some(path);
            }
            Err(error) => tracing::warn!(
                task_id = result.task_id,
                error = describe(&error),
                "could not upload a large output, so it is sent inline"
            ),
        }
        Ok(())
    }

    async fn download(&self, payload_type: &str, path: &str) -> Result<JsonObject, RequestError> {
        match self.transfer("READ", payload_type, path, Call::get, Reply::json).await? {
            (_, Value::Object(payload)) => Ok(payload),
            _ => Err(RequestError::InvalidReply { expected: "a JSON object" }),
        }
    }

    async fn upload(&self, json: Bytes) -> Result<String, RequestError> {
        let put = |url| Call::put_payload(url, json.clone());
        let (path, ()) =
            self.transfer("WRITE", "TASK_OUTPUT", "", put, Reply::expect_empty).await?;
        path.filter(|path| !path.is_empty()).ok_or(RequestError::NoStorage)
    }

    /// Gives the payload's path and what the store said. Signed URLs are short-lived, so each
    /// attempt asks for its own.
    async fn transfer<T>(
        &self,
        operation: &str,
        payload_type: &str,
        path: &str,
        call_store: impl Fn(Url) -> Call,
        read_reply: fn(&Reply) -> Result<T, RequestError>,
    ) -> Result<(Option<String>, T), RequestError> {
        let locate = Call::get(self.0.url.join(format_args!(
            "/tasks/externalstoragelocation?path={}&operation={operation}&payloadType={payload_type}",
            encoded(path)
        ))?);
        retries::run("payload transfer", &self.0.retries.request, || async {
            let Location { uri, path } = self.send(&locate).await?.expect(|body| match body {
                [] => Some(Location::default()),
                json => serde_json::from_slice(json).ok(),
            })?;
            let uri = uri.filter(|uri| !uri.is_empty()).ok_or(RequestError::NoStorage)?;
            let url = absolute(&uri).ok_or(RequestError::InvalidReply {
                expected: "an HTTP location for the payload",
            })?;
            // Straight to the transport: the store must never see the token.
            Ok((path, read_reply(&self.0.transport.send(&call_store(url), None).await?)?))
        })
        .await
    }
}
