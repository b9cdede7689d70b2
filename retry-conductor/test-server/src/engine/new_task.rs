use serde_json::{Map, Value};

/// A task to schedule.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewTask {
    pub(crate) task_type: String,
    pub(crate) input: String,
    pub(crate) domain: Option<String>,
    pub(crate) response_timeout_seconds: u64,
    pub(crate) retries: u32,
    pub(crate) overrides: Map<String, Value>,
}

impl NewTask {
    /// A task with a response timeout of an hour and no retries.
    pub fn new(task_type: &str, input: &Value) -> Self {
        Self::with_raw_input(task_type, input.to_string())
    }

    /// The same, from JSON text that is sent as it is.
    pub fn with_raw_input(task_type: &str, input: String) -> Self {
        Self {
            task_type: task_type.to_owned(),
            input,
            domain: None,
            response_timeout_seconds: 3600,
            retries: 0,
            overrides: Map::new(),
        }
    }

    /// Queues the task in a domain.
    pub fn domain(mut self, domain: &str) -> Self {
        self.domain = Some(domain.to_owned());
        self
    }

    /// Sets the length of the lease. 0 means none.
    pub fn response_timeout_seconds(mut self, seconds: u64) -> Self {
        self.response_timeout_seconds = seconds;
        self
    }

    /// Sets how often a failed or timed-out task is scheduled again, which happens at once.
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Replaces a field of the task's JSON, to imitate an odd or broken server.
    pub fn field(mut self, name: &str, value: Value) -> Self {
        self.overrides.insert(name.to_owned(), value);
        self
    }
}
