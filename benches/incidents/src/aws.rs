//! The AWS SDK's own retry loop and quota, around a connector that calls the simulated server.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use aws_smithy_async::rt::sleep::TokioSleep;
use aws_smithy_runtime::client::orchestrator::operation::Operation;
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::interceptors::context::InterceptorContext;
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse, OrchestratorError};
use aws_smithy_runtime_api::client::retries::classifiers::{ClassifyRetry, RetryAction};
use aws_smithy_runtime_api::client::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::retry::{RetryConfig, RetrySpec};
use aws_smithy_types::timeout::TimeoutConfig;

use crate::simulation::{Client, FIRST_WAIT, LONGEST_WAIT, Request, TIMEOUT};

/// The running calls, by the number that each request has in a header.
#[derive(Clone, Default)]
struct Calls(Arc<Mutex<HashMap<String, Request>>>);

impl std::fmt::Debug for Calls {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Calls")
    }
}

impl HttpConnector for Calls {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let send =
            self.0.lock().unwrap()[request.headers().get("call").unwrap_or_default()].clone();
        HttpConnectorFuture::new(async move {
            let status = match send().await {
                Ok(()) => 200,
                Err(error) if error.kind() == ErrorKind::QuotaExceeded => 429,
                Err(_) => 503,
            };
            Ok(HttpResponse::new(status.try_into().expect("a valid status"), SdkBody::empty()))
        })
    }
}

#[derive(Debug)]
struct ByStatus;

impl ClassifyRetry for ByStatus {
    fn classify_retry(&self, context: &InterceptorContext) -> RetryAction {
        match context.response().map(|response| response.status().as_u16()) {
            Some(200) => RetryAction::NoActionIndicated,
            Some(429) => RetryAction::throttling_error(),
            _ => RetryAction::transient_error(),
        }
    }

    fn name(&self) -> &'static str {
        "by status"
    }
}

pub fn client(attempts: u32) -> Client {
    // Clients of one service share a quota, so each gets a service of its own.
    static SERVICES: AtomicU64 = AtomicU64::new(0);

    let calls = Calls::default();
    let connector = SharedHttpConnector::new(calls.clone());
    let retries = RetryConfig::standard()
        .with_retry_spec(RetrySpec::v2_1().with_non_throttling_initial_backoff(FIRST_WAIT))
        .with_max_attempts(attempts)
        .with_initial_backoff(FIRST_WAIT)
        .with_max_backoff(LONGEST_WAIT);
    let operation = Operation::builder()
        .service_name(SERVICES.fetch_add(1, Relaxed).to_string())
        .operation_name("call")
        .http_client(http_client_fn(move |_, _| connector.clone()))
        .endpoint_url("http://localhost")
        .no_auth()
        .standard_retry(&retries)
        .retry_classifier(ByStatus)
        .timeout_config(TimeoutConfig::builder().operation_attempt_timeout(TIMEOUT).build())
        .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
        .sleep_impl(TokioSleep::new())
        .serializer(|call: u64| {
            let mut request = HttpRequest::empty();
            request.headers_mut().insert("call", call.to_string());
            Ok(request)
        })
        .deserializer(|response| {
            let failed = || OrchestratorError::operation(io::Error::other("a bad status"));
            response.status().is_success().then_some(()).ok_or_else(failed)
        })
        .build();
    let operation = Arc::new(operation);
    Arc::new(move |call, send| {
        let (operation, calls) = (operation.clone(), calls.clone());
        Box::pin(async move {
            calls.0.lock().unwrap().insert(call.to_string(), send);
            let result = operation.invoke(call).await;
            calls.0.lock().unwrap().remove(&call.to_string());
            result.map_err(io::Error::other)
        })
    })
}
