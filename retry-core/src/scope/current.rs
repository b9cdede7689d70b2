//! The scopes in force on this thread. Each is entered for one poll or one closure, and a guard
//! leaves it, even in a panic.

use std::cell::{Cell, RefCell};

use super::limits::Limits;
use crate::time::{Instant, sooner};

thread_local! {
    /// Outermost first.
    static SCOPES: RefCell<Vec<Limits>> = const { RefCell::new(Vec::new()) };
    /// The soonest deadline of those scopes and of the running attempts.
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// All the scopes in force, combined.
pub(crate) fn current_limits() -> Limits {
    let mut limits = Limits { deadline: current_deadline(), ..Limits::default() };
    // A call made while the thread's locals are destroyed is in no scope.
    _ = SCOPES.try_with(|scopes| scopes.borrow().iter().for_each(|scope| limits.tighten(scope)));
    limits
}

#[inline]
pub(crate) fn current_deadline() -> Option<Instant> {
    DEADLINE.get()
}

/// Keeps a deadline in force until it is dropped.
pub(crate) struct Deadline {
    outer: Option<Instant>,
}

impl Deadline {
    #[inline]
    pub(crate) fn enter(deadline: Instant) -> Self {
        Self { outer: DEADLINE.replace(sooner(DEADLINE.get(), Some(deadline))) }
    }
}

impl Drop for Deadline {
    #[inline]
    fn drop(&mut self) {
        DEADLINE.set(self.outer);
    }
}

/// Runs `work` as if no scope or attempt were in force.
pub(super) fn outside<T>(work: impl FnOnce() -> T) -> T {
    struct Suspended(Vec<Limits>);

    impl Drop for Suspended {
        fn drop(&mut self) {
            SCOPES.set(std::mem::take(&mut self.0));
        }
    }

    let _deadline = Deadline { outer: DEADLINE.take() };
    let _suspended = Suspended(SCOPES.take());
    work()
}

/// Runs `work` with `limits` in force. They are moved in and out again, so nothing is cloned.
#[inline]
pub(super) fn within<T>(limits: &mut Limits, work: impl FnOnce() -> T) -> T {
    struct Entered<'a>(&'a mut Limits);

    impl Drop for Entered<'_> {
        #[inline]
        fn drop(&mut self) {
            *self.0 = SCOPES.with_borrow_mut(Vec::pop).unwrap_or_default();
        }
    }

    let _deadline = limits.deadline.map(Deadline::enter);
    SCOPES.with_borrow_mut(|scopes| scopes.push(std::mem::take(limits)));
    let _entered = Entered(limits);
    work()
}
