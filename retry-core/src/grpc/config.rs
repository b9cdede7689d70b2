//! A service config, and the policy that it gives each method.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tonic::Code;

use super::json::{self, Entry, ServiceConfigError, StatusCode, Throttling, code_name};
use crate::options::{RetryOptions, RetryOptionsBuilder};

/// gRPC's service config: the retry policy and timeout of each method. Clones share their storage.
///
/// ```
/// use method_retry::grpc::ServiceConfig;
///
/// let config = ServiceConfig::from_json(
///     r#"{ "methodConfig": [{ "name": [{ "service": "shop.Orders" }], "timeout": "30s" }] }"#,
/// )?;
/// assert!(config.options("shop.Orders", "Get").is_some());
/// assert!(config.options("shop.Users", "Get").is_none());
/// # Ok::<(), method_retry::grpc::ServiceConfigError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ServiceConfig(Arc<Methods>);

#[derive(Debug)]
struct Methods {
    /// By service and then by method. An empty name stands for any.
    named: BTreeMap<String, BTreeMap<String, Arc<MethodConfig>>>,
    /// For the methods that no entry names.
    fallback: Arc<MethodConfig>,
    throttling: Option<Throttling>,
}

/// What an entry says of its methods.
#[derive(Debug)]
pub(crate) struct MethodConfig {
    pub(crate) options: RetryOptions,
    pub(crate) policy: Policy,
}

#[derive(Debug)]
pub(crate) enum Policy {
    /// The method is sent once.
    None,
    /// The options are the program's own.
    Options,
    /// A `retryPolicy`, with its codes.
    Retry(Vec<Code>),
    Hedging(HedgingPolicy),
}

/// A valid `hedgingPolicy`.
#[derive(Clone, Debug)]
pub(crate) struct HedgingPolicy {
    /// From 2 to 5, the first included.
    pub(crate) max_attempts: u32,
    pub(crate) delay: Duration,
    pub(crate) non_fatal_codes: Vec<Code>,
}

impl ServiceConfig {
    /// Reads a service config of up to 4 MiB. Unknown keys are ignored, and a name that is repeated
    /// keeps its first entry.
    ///
    /// # Errors
    ///
    /// Gives the path of the first bad value.
    pub fn from_json(text: &str) -> Result<Self, ServiceConfigError> {
        let document = json::parse(text)?;
        let mut methods = Methods::new(document.retry_throttling);
        for (index, mut entry) in document.method_config.into_iter().flatten().enumerate() {
            let fault = |key: &str, message| {
                ServiceConfigError::new(format!("methodConfig[{index}]{key}"), message)
            };
            if entry.retry_policy.is_some() && entry.hedging_policy.is_some() {
                return Err(fault("", "give `retryPolicy` or `hedgingPolicy`, not both"));
            }
            let (names, config) = (entry.name.take(), Arc::new(MethodConfig::of(entry)));
            for (index, name) in names.into_iter().flatten().enumerate() {
                let (service, method) =
                    (name.service.unwrap_or_default(), name.method.unwrap_or_default());
                if service.is_empty() && !method.is_empty() {
                    return Err(fault(
                        &format!(".name[{index}]"),
                        "a `method` needs its `service`",
                    ));
                }
                methods.add(service, method, &config);
            }
        }
        Ok(Self(Arc::new(methods)))
    }

    /// The options of the entry for this method, or else for its service, or else for all.
    /// `service` includes its package, as in `shop.Orders`.
    ///
    /// `timeout` is `total_timeout`, and the codes are `retry_only`. An entry with no `retryPolicy`
    /// allows one attempt.
    #[must_use]
    pub fn options(&self, service: &str, method: &str) -> Option<RetryOptions> {
        self.find(service, method).map(|config| config.options.clone())
    }

    /// For a request to `path`, which ends in `/service/method`.
    pub(super) fn method(&self, path: &str) -> &Arc<MethodConfig> {
        let mut segments = path.rsplit('/');
        let (method, service) = (segments.next(), segments.next());
        let found = self.find(service.unwrap_or_default(), method.unwrap_or_default());
        found.unwrap_or(&self.0.fallback)
    }

    pub(super) fn throttling(&self) -> Option<Throttling> {
        self.0.throttling
    }

    fn find(&self, service: &str, method: &str) -> Option<&Arc<MethodConfig>> {
        let of_service =
            self.0.named.get(service).and_then(|it| it.get(method).or_else(|| it.get("")));
        of_service.or_else(|| self.0.named.get("")?.get(""))
    }
}

/// The same options for every method.
impl From<RetryOptions> for ServiceConfig {
    fn from(options: RetryOptions) -> Self {
        let (mut methods, policy) = (Methods::new(None), Policy::Options);
        methods.add(String::new(), String::new(), &Arc::new(MethodConfig { options, policy }));
        Self(Arc::new(methods))
    }
}

impl Methods {
    fn new(throttling: Option<Throttling>) -> Self {
        let fallback = Arc::new(MethodConfig { options: once().build(), policy: Policy::None });
        Self { named: BTreeMap::new(), fallback, throttling }
    }

    fn add(&mut self, service: String, method: String, config: &Arc<MethodConfig>) {
        self.named.entry(service).or_default().entry(method).or_insert_with(|| config.clone());
    }
}

impl MethodConfig {
    fn of(entry: Entry) -> Self {
        let (options, policy) = match (entry.retry_policy, entry.hedging_policy) {
            (Some(retry), _) => {
                let codes = codes(retry.retryable_status_codes);
                let options = RetryOptions::builder()
                    .initial_interval(retry.initial_backoff.0.min(retry.max_backoff.0))
                    .maximum_interval(retry.max_backoff.0)
                    .backoff_coefficient(retry.backoff_multiplier.0.max(1.0))
                    .maximum_attempts(retry.max_attempts.map_or(0, |most| most.0))
                    .retry_only(codes.iter().copied().map(code_name));
                (options, Policy::Retry(codes))
            }
            (None, Some(hedging)) => {
                let hedging = HedgingPolicy {
                    max_attempts: hedging.max_attempts.0,
                    delay: hedging.hedging_delay.map_or(Duration::ZERO, |delay| delay.0),
                    non_fatal_codes: codes(hedging.non_fatal_status_codes),
                };
                (once(), Policy::Hedging(hedging))
            }
            (None, None) => (once(), Policy::None),
        };
        let timeout = entry.timeout.map(|it| it.0).filter(|it| !it.is_zero());
        Self { options: with_timeout(options, timeout), policy }
    }

    /// The options to put under a request's `overrides`, and whether the two may allow a retry.
    pub(super) fn options_under(&self, overrides: Option<&RetryOptions>) -> (RetryOptions, bool) {
        if matches!(self.policy, Policy::Options | Policy::Retry(_)) {
            return (self.options.clone(), true);
        }
        let asks_for_retries = overrides.map(|it| &it.values().fields).is_some_and(|fields| {
            fields.initial_interval.is_some()
                || fields.maximum_attempts.is_some_and(|it| it != Some(1))
        });
        if !asks_for_retries {
            return (self.options.clone(), false);
        }
        // The request brings the policy that the method lacks, and only the timeout stays.
        (with_timeout(RetryOptions::builder(), self.options.values().fields.total_timeout()), true)
    }

    /// Whether the entry lists `code` as one after which another attempt may succeed.
    pub(super) fn lists(&self, code: Code) -> bool {
        match &self.policy {
            Policy::None | Policy::Options => false,
            Policy::Retry(codes) => codes.contains(&code),
            Policy::Hedging(hedging) => hedging.non_fatal_codes.contains(&code),
        }
    }
}

fn once() -> RetryOptionsBuilder {
    RetryOptions::builder().initial_interval(Duration::ZERO).maximum_attempts(1)
}

fn with_timeout(options: RetryOptionsBuilder, timeout: Option<Duration>) -> RetryOptions {
    timeout.into_iter().fold(options, RetryOptionsBuilder::total_timeout).build()
}

fn codes(listed: Option<Vec<StatusCode>>) -> Vec<Code> {
    listed.into_iter().flatten().map(|code| code.0).collect()
}
