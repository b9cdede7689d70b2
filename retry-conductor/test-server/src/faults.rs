use std::collections::VecDeque;
use std::time::Duration;

use crate::route::{PAGE_PATH, Route};

const PAGE: &str = "<!DOCTYPE html><html><body>Back soon</body></html>";

/// Something that goes wrong with one request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Answers with this instead of handling the request.
    Reply {
        /// The status code.
        status: u16,
        /// A header's name and value.
        header: Option<(&'static str, String)>,
        /// The body.
        body: String,
    },
    /// Closes the connection without handling the request.
    DropRequest,
    /// Handles the request, then closes the connection without a reply.
    DropReply,
    /// Handles the request, then holds the reply back.
    DelayReply(Duration),
    /// Answers 200 with a body that never ends.
    EndlessReply,
}

impl Fault {
    /// A reply with this status and an empty body.
    #[must_use]
    pub fn status(status: u16) -> Self {
        Self::reply(status, "")
    }

    /// A reply with this status and body.
    #[must_use]
    pub fn reply(status: u16, body: &str) -> Self {
        Self::Reply { status, header: None, body: body.to_owned() }
    }

    /// A gateway's HTML page with this status, such as 200 or 404.
    #[must_use]
    pub fn page(status: u16) -> Self {
        let header = Some(("content-type", "text/html".to_owned()));
        Self::Reply { status, header, body: PAGE.to_owned() }
    }

    /// A gateway's redirect to a page that answers every method with 200.
    #[must_use]
    pub fn redirect(status: u16) -> Self {
        Self::with_header(status, "location", PAGE_PATH)
    }

    /// A reply with this status and one header, such as `retry-after` or `location`.
    #[must_use]
    pub fn with_header(status: u16, name: &'static str, value: &str) -> Self {
        Self::Reply { status, header: Some((name, value.to_owned())), body: String::new() }
    }
}

/// Decides which requests meet which faults.
#[derive(Default)]
pub(crate) struct FaultPlan {
    pub(crate) gateway: Option<Fault>,
    pub(crate) once: VecDeque<(Route, Fault)>,
    pub(crate) always: Vec<(Route, Fault)>,
    pub(crate) random: Option<(fastrand::Rng, f64, Vec<Fault>)>,
}

impl FaultPlan {
    pub(crate) fn next(&mut self, route: Route) -> Option<Fault> {
        if route == Route::Page {
            return Some(Fault::page(200));
        }
        if self.gateway.is_some() {
            return self.gateway.clone();
        }
        if let Some(position) = self.once.iter().position(|(on, _)| *on == route) {
            return self.once.remove(position).map(|(_, fault)| fault);
        }
        if let Some((_, fault)) = self.always.iter().find(|(on, _)| *on == route) {
            return Some(fault.clone());
        }
        let (rng, rate, faults) = self.random.as_mut()?;
        if rng.f64() < *rate { rng.choice(faults.iter()).cloned() } else { None }
    }
}
