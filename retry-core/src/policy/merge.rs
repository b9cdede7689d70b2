//! The one merge: which layer's value is in effect.

use super::list::List;
use crate::budget::RetryBudget;
use crate::options::{
    Annotation, Fields, FirstLimits, Keys, Origin, PolicyField, PolicyLayer, Preset, RetryOptions,
    RetryOptionsBuilder,
};

/// What a call's policy is merged from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub(crate) annotation: &'static Annotation,
    /// From the attribute's `budget`, which is no constant.
    pub(crate) own_budget: Option<&'a RetryBudget>,
    /// The function's part of the installed config. The session adds it afresh for each step.
    #[cfg(feature = "config")]
    pub(crate) config: Option<&'a RetryOptions>,
    /// From `options = …`, a stub, a closure or a tower layer.
    pub(crate) options: Option<&'a RetryOptions>,
    /// From `.with_options(…)` or a request.
    pub(crate) overrides: Option<&'a RetryOptions>,
}

impl Keys {
    /// These keys above a preset. It is the lowest layer, and so is merged at compile time.
    #[must_use]
    pub const fn above(self, Preset(mut fields): Preset) -> Self {
        let (mut from_preset, mut unread) = (0, PolicyField::TIMING);
        while let [field, rest @ ..] = unread {
            if self.fields.get(*field).is_none() && fields.get(*field).is_some() {
                from_preset |= 1 << *field as u32;
            }
            unread = rest;
        }
        fields.overlay(&self.fields);
        Self { fields, from_preset, ..self }
    }
}

impl<'a> Sources<'a> {
    /// An annotation alone.
    #[inline]
    pub(crate) fn new(annotation: &'static Annotation) -> Self {
        Self {
            annotation,
            own_budget: None,
            #[cfg(feature = "config")]
            config: None,
            options: None,
            overrides: None,
        }
    }

    /// An annotation under one layer of options.
    pub(crate) fn with_options(annotation: &'static Annotation, options: &'a RetryOptions) -> Self {
        Self { options: Some(options), ..Self::new(annotation) }
    }

    #[inline]
    pub(crate) fn keys(self) -> &'static Keys {
        self.annotation.keys
    }

    /// The layers above the annotation, lowest first. This is the order of precedence.
    #[inline]
    fn layers(self) -> impl DoubleEndedIterator<Item = (PolicyLayer, &'a RetryOptions)> {
        let layers = [
            #[cfg(feature = "config")]
            (PolicyLayer::Config, self.config),
            (PolicyLayer::Options, self.options),
            (PolicyLayer::WithOptions, self.overrides),
        ];
        layers.into_iter().filter_map(|(layer, options)| Some((layer, options?)))
    }

    /// The value from the highest run-time layer that has one.
    #[inline]
    pub(crate) fn highest<T>(
        self,
        get: impl Fn(&'a RetryOptionsBuilder) -> Option<T>,
    ) -> Option<T> {
        self.layers().rev().find_map(|(_, options)| get(options.values()))
    }

    #[inline]
    pub(crate) fn fields(self) -> Fields {
        let mut fields = self.keys().fields;
        self.layers().for_each(|(_, options)| fields.overlay(&options.values().fields));
        fields
    }

    pub(super) fn origin(self, field: PolicyField) -> Origin<'a> {
        let above = self.layers().rev().find_map(|(layer, it)| it.origin(field, layer));
        let layer = match self.keys() {
            keys if keys.from_preset & (1 << field as u32) != 0 => PolicyLayer::Preset,
            keys if keys.is_set(field) => PolicyLayer::Annotation,
            _ => PolicyLayer::Default,
        };
        above.unwrap_or(Origin { layer, selector: None })
    }

    pub(crate) fn do_not_retry(self) -> List<'a> {
        let mut list = List::of_entries(self.keys().do_not_retry.into());
        self.layers().for_each(|(_, options)| list.overlay(&options.values().do_not_retry));
        list
    }

    pub(crate) fn retry_only(self) -> Option<List<'a>> {
        match self.highest(|values| values.retry_only.as_ref()) {
            Some(names) => names.as_ref().map(List::of_names),
            None => self.keys().retry_only.map(|entries| List::of_entries(entries.into())),
        }
    }

    #[inline]
    pub(crate) fn budget(self) -> Option<&'a RetryBudget> {
        self.highest(|values| values.budget.as_ref()).map_or(self.own_budget, Option::as_ref)
    }

    /// The annotation's time limits, if the merge is known to be valid and to have no others.
    #[inline]
    pub(crate) fn known_limits(self) -> Option<FirstLimits> {
        let is_known = match (self.options, self.overrides) {
            // The compiler has checked the annotation, unless it left fields to `options = …`.
            (None, None) => !self.keys().options,
            _ => self.is_validated(true),
        };
        is_known.then(|| self.keys().fields.first_limits())
    }

    /// Whether this merge has passed validation before. `same_limits` says that the options left the
    /// annotation's time limits unchanged.
    #[inline]
    pub(super) fn is_validated(self, same_limits: bool) -> bool {
        self.sole_options().is_some_and(|only| only.validated().contains(self.keys(), same_limits))
    }

    pub(super) fn mark_validated(self, same_limits: bool) {
        if let Some(only) = self.sole_options() {
            only.validated().insert(self.keys(), same_limits);
        }
    }

    /// The call's own options, if they are the only layer above the annotation.
    #[inline]
    fn sole_options(self) -> Option<&'a RetryOptions> {
        #[cfg(feature = "config")]
        if self.config.is_some() {
            return None;
        }
        self.options.xor(self.overrides)
    }
}
