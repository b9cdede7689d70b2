//! Checks a stub's options against one of its methods.

use super::Method;
use crate::annotation::Annotation;
use crate::error::Setting;
use crate::policy::Abilities;
use crate::{InvalidOptions, PolicyLayer, RetryOptions, RetryPolicy};

/// A method as one stub has it, with the error type that its implementation chose.
#[derive(Debug)]
pub struct MethodSite {
    pub(super) index: usize,
    pub(super) annotation: &'static Annotation,
    /// `None` if options cannot make the method repeat.
    abilities: Option<Abilities>,
    pub(super) options: Option<RetryOptions>,
}

impl MethodSite {
    /// `repeatable` says whether run-time options can apply to the method.
    #[must_use]
    pub fn new<S>(method: Method<S>, abilities: Abilities, repeatable: bool) -> Self {
        Self {
            index: method.index,
            annotation: method.annotation,
            abilities: repeatable.then_some(abilities),
            options: None,
        }
    }

    /// The method's run-time options, checked against its annotation.
    pub(super) fn resolve(
        &self,
        all: Option<&RetryOptions>,
    ) -> Result<Option<RetryOptions>, InvalidOptions> {
        let own = self.options.as_ref();
        let Some(abilities) = self.abilities else {
            return own.map_or(Ok(None), |_| Err(unrepeatable()));
        };
        let merged = match (all, own) {
            (Some(all), Some(own)) => all.merge(own),
            (all, own) => all.or(own).cloned().unwrap_or_default(),
        };
        if merged == RetryOptions::default() {
            return Ok(None);
        }
        let layers = [(PolicyLayer::Stub, all), (PolicyLayer::Method, own)];
        match RetryPolicy::resolve(self.annotation, &layers, abilities) {
            // The method's own `options = …` may still complete the policy.
            Err(invalid)
                if !(self.annotation.has(Annotation::OPTIONS)
                    && invalid.field() == "initial_interval") =>
            {
                Err(invalid)
            }
            _ => Ok(Some(merged)),
        }
    }
}

fn unrepeatable() -> InvalidOptions {
    let setting =
        Setting { field: "method_options", value: "set".to_owned(), layer: PolicyLayer::Method };
    let rule = "options apply only to a method that takes `self`, returns a `Result` and whose owned arguments are `Clone`";
    InvalidOptions::new(rule, setting, None)
}
