//! One future that many waiting calls watch.
//!
//! No task owns it. It is polled with a waker that wakes every listener, and the first of them to
//! run polls it again.

use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Wake, Waker};

use slab::Slab;

pub(super) struct Signal {
    /// `None` once it has completed.
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    has_fired: AtomicBool,
    listeners: Arc<Listeners>,
}

#[derive(Default)]
struct Listeners {
    /// False until the future's first poll, and again each time that it wakes its waker.
    is_polled: AtomicBool,
    /// How often the listeners have been woken, each time losing their places. It changes only
    /// while `wakers` is locked.
    round: AtomicU64,
    wakers: Mutex<Slab<Waker>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Signal {
    pub(super) fn new(future: impl Future<Output = ()> + Send + 'static) -> Self {
        let future = Mutex::new(Some(Box::pin(future) as _));
        Self { future, has_fired: false.into(), listeners: Arc::default() }
    }

    /// Whether the future has completed. Polls it first, if a poll is due.
    pub(super) fn has_fired(&self) -> bool {
        let is_polled = &self.listeners.is_polled;
        if !is_polled.load(SeqCst) && !is_polled.swap(true, SeqCst) {
            self.poll();
        }
        self.has_fired.load(SeqCst)
    }

    fn poll(&self) {
        let (mut slot, waker) = (lock(&self.future), Waker::from(self.listeners.clone()));
        // A future that panics is dropped, and never polled again.
        let Some(mut future) = slot.take() else { return };
        if future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            *slot = Some(future);
            return;
        }
        drop(slot);
        self.has_fired.store(true, SeqCst);
        // During this poll, another thread may have found `has_fired` false and gone to sleep.
        self.listeners.wake_all();
    }

    pub(super) fn listen(&self, waker: &Waker) -> Listener {
        let mut wakers = lock(&self.listeners.wakers);
        let (key, round) = (wakers.insert(waker.clone()), self.listeners.round.load(SeqCst));
        Listener { listeners: self.listeners.clone(), key, round, waker: waker.clone() }
    }

    /// Whether `listener` still holds a place for `waker` with this signal.
    pub(super) fn will_wake(&self, listener: &Listener, waker: &Waker) -> bool {
        Arc::ptr_eq(&self.listeners, &listener.listeners)
            && listener.has_place()
            && listener.waker.will_wake(waker)
    }
}

impl Listeners {
    fn wake_all(&self) {
        let wakers = {
            let mut wakers = lock(&self.wakers);
            self.round.fetch_add(1, SeqCst);
            std::mem::take(&mut *wakers)
        };
        wakers.into_iter().for_each(|(_, waker)| waker.wake());
    }
}

impl Wake for Listeners {
    fn wake(self: Arc<Self>) {
        self.is_polled.store(false, SeqCst);
        self.wake_all();
    }
}

/// A waker's place among the listeners, good for one wake.
pub(crate) struct Listener {
    listeners: Arc<Listeners>,
    key: usize,
    round: u64,
    waker: Waker,
}

impl Listener {
    fn has_place(&self) -> bool {
        self.round == self.listeners.round.load(SeqCst)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut wakers = lock(&self.listeners.wakers);
        // Dropping a task's last waker may run any code, but `self.waker` outlives the lock.
        if self.has_place() {
            wakers.remove(self.key);
        }
    }
}
