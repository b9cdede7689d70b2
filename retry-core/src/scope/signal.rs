//! One future that many waiting calls watch.
//!
//! No task owns it. It is polled with a waker that wakes every listener, and the first of them to
//! run polls it again.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Wake, Waker};

pub(super) struct Signal {
    /// `None` once it has completed.
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    has_fired: AtomicBool,
    listeners: Arc<Listeners>,
}

#[derive(Default)]
struct Listeners {
    /// The future has been polled since it last asked to be.
    is_polled: AtomicBool,
    next_key: AtomicU64,
    wakers: Mutex<HashMap<u64, Waker>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Signal {
    pub(super) fn new(future: impl Future + Send + 'static) -> Self {
        let future = Mutex::new(Some(Box::pin(async { drop(future.await) }) as _));
        Self { future, has_fired: false.into(), listeners: Arc::default() }
    }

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
        // A listener may have looked, and gone back to sleep, during this poll.
        self.listeners.wake_all();
    }

    pub(super) fn listen(&self, waker: &Waker) -> Listener {
        let key = self.listeners.next_key.fetch_add(1, SeqCst);
        lock(&self.listeners.wakers).insert(key, waker.clone());
        Listener { listeners: self.listeners.clone(), key }
    }
}

impl Listeners {
    fn wake_all(&self) {
        let wakers = std::mem::take(&mut *lock(&self.wakers));
        wakers.into_values().for_each(Waker::wake);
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
    key: u64,
}

impl Drop for Listener {
    fn drop(&mut self) {
        let waker = lock(&self.listeners.wakers).remove(&self.key);
        // Dropping a waker may drop a task, so it happens outside the lock.
        drop(waker);
    }
}
