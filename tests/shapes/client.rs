//! A type for methods to go on.

use std::cell::Cell;
use std::fmt::Display;
use std::sync::Arc;

use method_retry::RetryOptions;

use crate::support::Flaky;

#[derive(Clone, Debug)]
pub struct Client {
    pub name: String,
    pub calls: u32,
    pub flaky: Arc<Flaky>,
    pub retry: Option<RetryOptions>,
}

pub fn client(failures: usize) -> Client {
    Client { name: "c".into(), calls: 0, flaky: Arc::new(Flaky::new(failures)), retry: None }
}

impl Display for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.name, self.calls)
    }
}

pub struct Connection(pub Cell<u32>);
