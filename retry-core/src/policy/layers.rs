//! The layers of a running call, read in place so that a call allocates nothing to merge them.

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
    #[inline(always)]
    pub(crate) fn new(
        annotation: &'static Annotation,
        options: Option<&'a RetryOptions>,
        overrides: Option<&'a RetryOptions>,
    ) -> Self {
        Self { annotation, options, overrides }
    }

    /// The limits on the first attempt, where the annotation alone gives them and the merge is
    /// plainly valid. With no run-time options this is a constant.
    #[inline(always)]
    pub(crate) fn known_start(self, abilities: Abilities) -> Option<Start> {
        let own = &self.annotation.summary;
        let valid = match (self.options, self.overrides) {
            (None, None) => own.valid,
            (Some(only), None) | (None, Some(only)) => {
                let (above, values) = (only.summary(), only.values());
                if own.start.timed || above.start.timed {
                    false
                } else if self.overrides.is_none()
                    && self.annotation.has(Annotation::CHECKED_BY_STUB)
                {
                    true
                } else if !abilities.named && !values.names.list.is_empty() {
                    false
                } else if own.empty {
                    above.valid
                } else {
                    above.sound
                        && self.annotation.fields.merge(&values.fields).joint_fault().is_none()
                }
            }
            (Some(_), Some(_)) => false,
        };
        valid.then_some(own.start)
    }

    #[inline(always)]
    pub(crate) fn may_be_timed(self) -> bool {
        self.annotation.summary.start.timed || self.has_options()
    }

    #[inline(always)]
    pub(crate) fn has_options(self) -> bool {
        self.options.is_some() || self.overrides.is_some()
    }

    /// Validates the merge, and gives the limits on the first attempt.
    pub(crate) fn check(self, abilities: Abilities) -> Result<Start, InvalidOptions> {
        let mut merged = None;
        let fields = self.fields(&mut merged);
        let has_names = self.downwards().any(|it| !it.names.list.is_empty());
        if fields.fault().is_some() || abilities.refusal(fields, has_names).is_some() {
            // Only the full merge knows whom to blame, and whether the names were replaced.
            self.policy(abilities)?;
        }
        Ok(fields.start())
    }

    #[cold]
    pub(crate) fn policy(self, abilities: Abilities) -> Result<RetryPolicy, InvalidOptions> {
        let layers =
            [(PolicyLayer::Options, self.options), (PolicyLayer::WithOptions, self.overrides)];
        RetryPolicy::resolve(self.annotation, &layers, abilities)
    }

    /// The merged fields. They are put in `scratch` unless one layer has them all.
    #[inline(always)]
    pub(crate) fn fields<'b>(self, scratch: &'b mut Option<Fields>) -> &'b Fields
    where
        'a: 'b,
    {
        match (self.options, self.overrides) {
            (None, None) => &self.annotation.fields,
            (Some(only), None) if self.annotation.summary.empty => &only.values().fields,
            _ => scratch.insert(self.merged_fields()),
        }
    }

    fn merged_fields(self) -> Fields {
        let base = &self.annotation.fields;
        match (self.options, self.overrides) {
            (None, None) => *base,
            (Some(only), None) | (None, Some(only)) => base.merge(&only.values().fields),
            (Some(lower), Some(upper)) => {
                base.merge(&lower.values().fields).merge(&upper.values().fields)
            }
        }
    }

    /// The run-time layers, highest first.
    #[inline(always)]
    pub(crate) fn downwards(self) -> impl Iterator<Item = &'a RetryOptionsBuilder> {
        (self.overrides.into_iter().chain(self.options)).map(RetryOptions::values)
    }

    #[inline(always)]
    pub(crate) fn budget(self) -> Option<&'a RetryBudget> {
        let set_in = |layer: Option<&'a RetryOptions>| layer?.values().budget.as_ref();
        set_in(self.overrides).or(set_in(self.options))?.as_ref()
    }
}
