//! Checks a stub's options against one of its methods.

use super::method::Method;
use crate::options::{Annotation, Fault, PolicyField, PolicyLayer, RetryOptions};
use crate::policy::{InvalidOptions, Setting, Sources};

/// A method as one stub has it, with the types that its implementation chose.
#[derive(Debug)]
pub struct WrappedMethod {
    pub(super) index: usize,
    pub(super) annotation: &'static Annotation,
    /// Run-time options can make the method repeat.
    repeatable: bool,
    /// Its error type has a way to say that an attempt was cut.
    reports_timeouts: bool,
    pub(super) options: Option<RetryOptions>,
}

impl WrappedMethod {
    /// A method with no options of its own yet.
    #[must_use]
    pub fn new<S>(method: Method<S>, repeatable: bool, reports_timeouts: bool) -> Self {
        let Method { index, annotation, .. } = method;
        Self { index, annotation, repeatable, reports_timeouts, options: None }
    }

    /// The method's run-time options, checked against its annotation.
    pub(super) fn options_above(
        &self,
        all: Option<&RetryOptions>,
    ) -> Result<Option<RetryOptions>, InvalidOptions> {
        if !self.repeatable {
            return self.options.as_ref().map_or(Ok(None), |_| Err(unrepeatable()));
        }
        let layers = [(PolicyLayer::Stub, all), (PolicyLayer::Method, self.options.as_ref())];
        let layers = layers.into_iter().filter_map(|(layer, it)| Some((layer, it?.clone())));
        let options = RetryOptions::stack(layers.collect());
        if options == RetryOptions::default() {
            return Ok(None);
        }
        let sources = Sources::with_options(self.annotation, &options);
        let policy = sources.merge();
        match sources.validate(&policy.fields) {
            // The method's own `options = …` may still complete the policy.
            Err(invalid)
                if self.annotation.keys.options && invalid.field() == "initial_interval" => {}
            validated => validated?,
        }
        // A timeout in the annotation or its preset compiles only with a conversion.
        let reports_timeouts = self.reports_timeouts || self.annotation.keys.fields.has_timeout();
        if policy.fields.has_timeout() && !reports_timeouts {
            let has_own = policy.attempt_timeout().is_some();
            let field =
                if has_own { PolicyField::AttemptTimeout } else { PolicyField::TotalTimeout };
            let rule = "a timeout needs an error to return: \
                 implement `From<Aborted>` for the error type, or give the method `map_aborted`";
            return Err(policy.blame(Fault::new(field, rule)));
        }
        Ok(Some(options))
    }
}

fn unrepeatable() -> InvalidOptions {
    let setting = Setting {
        field: "method_options",
        value: "set".to_owned(),
        layer: PolicyLayer::Method,
        selector: None,
    };
    let rule = "options apply only to a method that takes `self`, returns a `Result` and whose owned arguments are `Clone`";
    InvalidOptions::new(rule, setting, None)
}
