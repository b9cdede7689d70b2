use bytes::Bytes;

use super::transport::Call;
use super::{Client, RequestError, retries};

impl Client {
    /// Adds an entry to a task's log now, without waiting for its result. Empty text adds none.
    ///
    /// # Errors
    ///
    /// If the server refuses it or [`request_retry`](crate::ClientBuilder::request_retry) runs out.
    pub async fn log(&self, task_id: &str, text: &str) -> Result<(), RequestError> {
        let url = self.0.url.task(task_id, "/log")?;
        // The server answers 500 to an empty body.
        if text.is_empty() {
            return Ok(());
        }
        let call = Call::post_text(url, Bytes::copy_from_slice(text.as_bytes()));
        retries::run("log", &self.0.retries.request, || async {
            self.send(&call).await?.expect_empty()
        })
        .await
    }
}
