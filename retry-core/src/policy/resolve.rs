//! Merges layers into a [`RetryPolicy`], or says which of them is at fault.

use super::{Abilities, ListedPattern, PolicyLayer, RetryPolicy};
use crate::annotation::Annotation;
use crate::error::Setting;
use crate::options::Field;
use crate::{InvalidOptions, RetryOptions};

impl RetryPolicy {
    /// Merges `layers`, lowest first, over the annotation.
    pub(crate) fn resolve(
        annotation: &Annotation,
        layers: &[(PolicyLayer, Option<&RetryOptions>)],
        abilities: Abilities,
    ) -> Result<Self, InvalidOptions> {
        let base = annotation.to_builder().build();
        let mut policy = Self {
            values: RetryOptions::builder(),
            patterns: ListedPattern::all(annotation, abilities),
            set_by: [PolicyLayer::Default; Field::ALL.len()],
            list_set_by: PolicyLayer::Default,
            has_retry_while: annotation.has(Annotation::RETRY_WHILE),
            has_on_retry: annotation.has(Annotation::ON_RETRY),
        };
        if !policy.patterns.is_empty() {
            policy.list_set_by = PolicyLayer::Annotation;
        }
        policy.apply(PolicyLayer::Annotation, &base);
        for &(layer, options) in layers {
            if let Some(options) = options {
                policy.apply(layer, options);
            }
        }

        if let Some(fault) = policy.fields().fault() {
            let other = fault.other.map(|other| policy.setting(Some(other)));
            let setting = policy.setting(Some(fault.field));
            return Err(InvalidOptions::new(fault.rule, setting, other));
        }
        // The compiler has checked the annotation's own names.
        let has_names =
            policy.list_set_by != PolicyLayer::Annotation && !policy.do_not_retry().is_empty();
        if let Some(refusal) = abilities.refusal(policy.fields(), has_names) {
            let setting = policy.setting(refusal.field);
            return Err(InvalidOptions::new(refusal.rule, setting, None));
        }
        Ok(policy)
    }

    fn apply(&mut self, layer: PolicyLayer, options: &RetryOptions) {
        let above = options.values();
        for field in Field::ALL {
            if above.fields.is_set(field) {
                self.set_by[field as usize] = layer;
            }
        }
        if above.names.is_set() {
            self.list_set_by = layer;
        }
        if above.names.replaces {
            self.patterns.clear();
        }
        self.has_on_retry |= above.on_retry.is_some();
        self.values = self.values.merge(above);
    }

    /// A field with its value and layer. `None` is `do_not_retry`.
    pub(super) fn setting(&self, field: Option<Field>) -> Setting {
        let Some(field) = field else {
            let patterns = self.patterns.iter().map(|it| it.source().to_owned());
            let names = self.do_not_retry().iter().map(|name| format!("{name:?}"));
            return Setting {
                field: "do_not_retry",
                value: format!("[{}]", patterns.chain(names).collect::<Vec<_>>().join(", ")),
                layer: self.list_set_by,
            };
        };
        Setting {
            field: field.name(),
            value: self.fields().describe(field),
            layer: self.set_by[field as usize],
        }
    }
}
