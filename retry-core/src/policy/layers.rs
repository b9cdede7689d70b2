//! The layers of a running call, read in place so that a call allocates nothing to merge them.

use std::borrow::Cow;

use super::{Abilities, PolicyLayer, RetryPolicy};
use crate::annotation::Annotation;
use crate::options::{Fields, Start};
use crate::{InvalidOptions, RetryBudget, RetryOptions, RetryOptionsBuilder};

/// A call's layers, lowest first.
#[derive(Clone, Copy)]
pub struct Layers<'a> {
    pub(crate) annotation: &'static Annotation,
    pub(crate) options: Option<&'a RetryOptions>,
    pub(crate) overrides: Option<&'a RetryOptions>,
}

impl<'a> Layers<'a> {
    /// Validates the merge. Where an earlier check settles it, this costs a branch or nothing.
    #[inline]
    pub(crate) fn check(self, abilities: Abilities) -> Result<Start, InvalidOptions> {
        let own = &self.annotation.summary;
        match (self.options, self.overrides) {
            (None, None) if own.valid => return Ok(own.start),
            (Some(options), None)
                if self.annotation.has(Annotation::CHECKED_BY_STUB)
                    && !(own.start.timed || options.summary().start.timed) =>
            {
                return Ok(own.start);
            }
            (Some(only), None) | (None, Some(only)) if own.empty && only.summary().valid => {
                let values = only.values();
                let has_names = !values.names.list.is_empty();
                if abilities.refusal(&values.fields, has_names).is_none() {
                    return Ok(only.summary().start);
                }
            }
            _ => {}
        }
        self.merge_and_check(abilities)
    }

    fn merge_and_check(self, abilities: Abilities) -> Result<Start, InvalidOptions> {
        let fields = self.merged_fields();
        let has_names = self.downwards().any(|it| !it.names.list.is_empty());
        if fields.fault().is_some() || abilities.refusal(&fields, has_names).is_some() {
            // Only the full merge knows whom to blame, and whether the names were replaced.
            self.policy(abilities)?;
        }
        Ok(fields.start())
    }

    #[cold]
    pub(crate) fn policy(self, abilities: Abilities) -> Result<RetryPolicy, InvalidOptions> {
        let layers = [
            (PolicyLayer::Options, self.options),
            (PolicyLayer::WithOptions, self.overrides),
        ];
        RetryPolicy::resolve(self.annotation, &layers, abilities)
    }

    pub(crate) fn fields(self) -> Cow<'a, Fields> {
        match (self.options, self.overrides) {
            (None, None) => Cow::Borrowed(&self.annotation.fields),
            (Some(only), None) if self.annotation.summary.empty => {
                Cow::Borrowed(&only.values().fields)
            }
            _ => Cow::Owned(self.merged_fields()),
        }
    }

    #[inline]
    fn merged_fields(self) -> Fields {
        let base = &self.annotation.fields;
        match (self.options, self.overrides) {
            (None, None) => *base,
            (Some(only), None) | (None, Some(only)) => base.merge(&only.values().fields),
            (Some(lower), Some(upper)) => {
                base.merge(&lower.values().fields.merge(&upper.values().fields))
            }
        }
    }

    /// The run-time layers, highest first.
    #[inline]
    pub(crate) fn downwards(self) -> impl Iterator<Item = &'a RetryOptionsBuilder> {
        (self.overrides.into_iter().chain(self.options)).map(RetryOptions::values)
    }

    #[inline]
    pub(crate) fn budget(self) -> Option<&'a RetryBudget> {
        self.downwards().find_map(|it| it.budget.as_ref())?.as_ref()
    }
}
