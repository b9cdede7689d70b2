//! An annotation and its overrides as the options of a local activity.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use method_retry::RetryOptions;
use temporalio_sdk::LocalActivityOptions as SdkOptions;

use super::list::list_cuts_as_untyped;
use crate::policy::{Annotated, PolicyError, activity_options};

/// What [`local_activity_options`] makes and [`execute_local_activity`] takes. It dereferences to
/// the SDK's options, whose other fields, such as the summary, are yours to set.
///
/// [`execute_local_activity`]: crate::execute_local_activity
#[derive(Clone, Debug)]
pub struct LocalActivityOptions(pub(super) SdkOptions);

impl Deref for LocalActivityOptions {
    type Target = SdkOptions;

    fn deref(&self) -> &SdkOptions {
        &self.0
    }
}

impl DerefMut for LocalActivityOptions {
    fn deref_mut(&mut self) -> &mut SdkOptions {
        &mut self.0
    }
}

/// The options with which a local activity is retried by its annotation, merged with `overrides`,
/// whose set fields win. Each field means what it does in [`activity_options`].
///
/// Every wait is a timer of the workflow, so the count survives a crash. Leave
/// `timer_backoff_threshold` at zero: across a wait that it keeps in memory, the SDK can miss
/// `total_timeout`, or cut an attempt at the timeout of an earlier one.
///
/// # Errors
///
/// Names the field, if the merge is invalid, has neither timeout, or asks for something that the
/// SDK cannot do.
///
/// # Examples
///
/// ```
/// # use std::time::Duration;
/// # use method_retry::{RetryOptions, method_retry};
/// # use method_retry_temporal::local_activity_options;
/// #[method_retry(initial_interval_ms = 100, attempt_timeout_secs = 2)]
/// async fn quote() -> std::io::Result<u64> { Ok(4200) }
///
/// let mut options = local_activity_options(quote(), &RetryOptions::default())?;
/// options.summary = Some("Get a quote".to_owned());
/// assert_eq!(options.start_to_close_timeout, Some(Duration::from_secs(2)));
/// # Ok::<(), method_retry_temporal::PolicyError>(())
/// ```
pub fn local_activity_options(
    activity: impl Annotated,
    overrides: &RetryOptions,
) -> Result<LocalActivityOptions, PolicyError> {
    let mut remote = activity_options(activity, overrides)?;
    remote.retry_policy.iter_mut().for_each(list_cuts_as_untyped);
    let options = SdkOptions::builder()
        .maybe_retry_policy(remote.retry_policy)
        .maybe_start_to_close_timeout(remote.close_timeouts.start_to_close())
        .maybe_schedule_to_close_timeout(remote.close_timeouts.schedule_to_close())
        .timer_backoff_threshold(Duration::ZERO);
    Ok(LocalActivityOptions(options.build()))
}
