//! The config that the process has installed, as calls read it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arc_swap::{ArcSwapOption, Guard};

use super::invalid::InvalidOptions;
use super::merge::Sources;
use crate::options::{Annotation, ConfigLink, Fault, Fields, PolicyField, RetryOptions, Summary};

/// Each function's config, by its index. One pointer holds them all, so that they change at once.
type Configs = Vec<Option<FunctionConfig>>;

/// Hears of a clash between a call's own options and the config.
type Report = Option<fn(&InvalidOptions)>;

static INSTALLED: ArcSwapOption<Configs> = ArcSwapOption::const_empty();

/// What a config sets for one function.
pub(crate) struct FunctionConfig {
    options: RetryOptions,
    /// These options merged with the annotation. `None` if `options = …` must still complete it.
    fields: Option<Fields>,
    /// The options have a timeout that cuts attempts, so the error type must be able to say so.
    cuts: bool,
    has_clashed: AtomicBool,
}

impl FunctionConfig {
    /// Checks `options` against a function. `converts` says whether its error can be made from an
    /// `Aborted`.
    pub(crate) fn new(
        annotation: &'static Annotation,
        converts: bool,
        options: RetryOptions,
    ) -> Result<Self, InvalidOptions> {
        let sources = Sources { config: Some(&options), ..Sources::new(annotation) };
        let (keys, fields) = (annotation.keys, sources.fields());
        let is_whole = !keys.options || fields.initial_interval.is_some();
        let cuts = !keys.blocking && options.values().fields.has_timeout();
        let fault = if is_whole { fields.fault() } else { fields.partial_fault() };
        let conversion = (cuts && !converts).then(|| missing_conversion(&options.values().fields));
        if let Some(fault) = fault.or(keys.unapplied_timeout(&fields)).or(conversion) {
            return Err(sources.merge().blame(fault).in_method(annotation.function()));
        }
        Ok(Self { options, fields: is_whole.then_some(fields), cuts, has_clashed: false.into() })
    }

    /// What a first success needs of this config, unless that does not fit in a summary.
    fn summary(&self, link: &ConfigLink) -> Option<Summary> {
        let (values, mut summary) = (self.options.values(), Summary::NOTHING);
        let Fields { attempt_timeout, total_timeout, expiration, reset_after, .. } = values.fields;
        if attempt_timeout.or(total_timeout).or(expiration).or(reset_after).is_some() {
            summary = summary.with_limits(self.fields?.first_limits())?;
        }
        match &values.budget {
            Some(budget) => summary.with_budget(link, budget.as_ref()),
            None => Some(summary),
        }
    }

    /// A call's sources with this config, or without it if they clash. `report` hears of the first
    /// clash only, so that a busy function does not flood the log.
    fn apply<'a>(&'a self, own: Sources<'a>, report: Report) -> Sources<'a> {
        let merged = Sources { config: Some(&self.options), ..own };
        if self.fields.is_some() && own.has_no_options() && self.can_return_timeout(own) {
            return merged;
        }
        let fields = merged.fields();
        let conversion = (!self.can_return_timeout(own) && fields.has_timeout())
            .then(|| missing_conversion(&fields));
        let Some(fault) = merged.fault(&fields).or(conversion) else { return merged };
        if let Some(report) = report
            && !self.has_clashed.load(Relaxed)
            && own.fault(&own.fields()).is_none()
            && !self.has_clashed.swap(true, Relaxed)
        {
            report(&merged.merge().blame(fault).in_method(own.annotation.function()));
        }
        own
    }

    /// Whether the error type can hold this config's timeout. The check at install saw the type's
    /// name from outside the function, where it may mean another type.
    #[inline]
    fn can_return_timeout(&self, own: Sources<'_>) -> bool {
        !self.cuts || own.annotation.converts
    }
}

/// The fault of a timeout in `fields`, where the error type cannot be made from an `Aborted`.
fn missing_conversion(fields: &Fields) -> Fault {
    let has_own = fields.attempt_timeout().is_some();
    Fault::new(
        if has_own { PolicyField::AttemptTimeout } else { PolicyField::TotalTimeout },
        "a timeout needs an error to return, and this function's error type is not known to have \
         `From<Aborted>`: write `expiration` instead, or give the function `map_aborted`",
    )
}

/// Replaces the config. `links` and `configs` are in the same order at every install. The caller
/// lets one install run at a time.
pub(crate) fn install(links: &[&ConfigLink], configs: Configs) {
    let summary = |(link, config): (&&ConfigLink, &Option<FunctionConfig>)| match config {
        Some(config) => config.summary(link).unwrap_or(Summary::READ_CONFIG),
        None => Summary::NOTHING,
    };
    let summaries = links.iter().zip(&configs).map(summary);
    let indexes = configs.iter().enumerate().map(|(index, config)| config.as_ref().map(|_| index));
    let updates: Vec<_> = links.iter().zip(summaries.zip(indexes)).collect();
    // Links cannot all change at once. So calls are first sent to the config itself, which can.
    for &(link, (summary, index)) in &updates {
        link.set_index(index.or(link.index()));
        if link.summary() != summary {
            link.set_summary(Summary::READ_CONFIG);
        }
    }
    INSTALLED.store(Some(Arc::new(configs)));
    for (link, (summary, index)) in updates {
        link.set_summary(summary);
        link.set_index(index);
    }
}

/// A function's config at one moment, which is `None` for code that no config reaches. Taking it
/// writes only to this thread's own memory.
pub(crate) struct Snapshot(Option<(Guard<Option<Arc<Configs>>>, usize)>);

impl Snapshot {
    #[inline]
    pub(crate) fn take(annotation: &Annotation) -> Self {
        let index = annotation.link.and_then(|link| link().index());
        Self(index.map(|index| (INSTALLED.load(), index)))
    }

    /// `own` with this config, unless they clash.
    #[inline]
    pub(crate) fn apply<'a>(&'a self, own: Sources<'a>, report: Report) -> Sources<'a> {
        let config = self.0.as_ref().and_then(|(all, index)| all.as_ref()?.get(*index)?.as_ref());
        config.map_or(own, |config| config.apply(own, report))
    }
}

impl Sources<'_> {
    /// Whether the call has no options of its own, which could clash with the config.
    #[inline]
    pub(crate) fn has_no_options(self) -> bool {
        self.options.is_none() && self.overrides.is_none()
    }
}
