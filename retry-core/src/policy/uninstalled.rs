//! Stands in for the installed config without the feature `config`.

use super::invalid::InvalidOptions;
use super::merge::Sources;
use crate::options::Annotation;

pub(crate) struct Snapshot;

impl Snapshot {
    pub(crate) fn take(_: &Annotation) -> Self {
        Self
    }

    #[expect(clippy::unused_self, reason = "it mirrors the real one")]
    pub(crate) fn apply<'a>(
        &self,
        own: Sources<'a>,
        _: Option<fn(&InvalidOptions)>,
    ) -> Sources<'a> {
        own
    }
}
