//! The extra steps of a session that outlives one call: a loop by hand, or a stream.

use super::attempt::Attempt;
use super::first;
use super::situation::Situation;
use super::state::Session;
use crate::policy::Sources;

impl<Keep: Default> Session<Keep> {
    /// The first attempt of a policy that is known to be valid, whatever a breaker says.
    pub(crate) fn start_unchecked(&mut self, sources: Sources<'_>) -> Attempt {
        first::start(&mut self.started, sources.fields().first_limits(), sources.keys())
    }

    /// Moves the session out, to one that keeps another type of result. A kept result is dropped.
    pub(crate) fn take_as<Other: Default>(&mut self) -> Session<Other> {
        let mut other = Session { started: self.started.take(), ..Session::default() };
        *other.retry_state = self.retry_state.take().map(|it| Box::new((it.0, Other::default())));
        other
    }

    /// Counts the next attempt, after a wait that was dropped. The budget does not fund it.
    pub(crate) fn abandon_wait(&mut self, sources: Sources<'_>) -> Option<Attempt> {
        let (retries, _) = self.retry_state.as_deref_mut()?;
        retries.funding.cancel();
        retries.stop_listening();
        retries.turns = retries.turns.saturating_add(1);
        let situation = Situation::new(sources, &mut self.started, retries.times.skipped);
        Some(retries.begin_attempt(&situation))
    }
}

#[cfg(feature = "stream")]
impl<Keep: Default> Session<Keep> {
    /// Tells the budget of a success, though the attempt goes on.
    pub(crate) fn after_first_item(&mut self, sources: Sources<'_>) {
        self.after_success(sources);
        if let Some((retries, _)) = self.retry_state.as_deref_mut() {
            retries.funding.cancel();
        }
    }

    /// The running attempt, with its own timeout started again.
    pub(crate) fn renew_attempt(&mut self, sources: Sources<'_>) -> Attempt {
        let (number, times) = self.counts();
        Situation::new(sources, &mut self.started, times.skipped).attempt(number, 1).0
    }
}
