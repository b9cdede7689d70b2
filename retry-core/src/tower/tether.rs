//! Links a hedged call to the body of one of its copies, which a client may read in another task.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

/// Says whether that body is cut off, so that the copy cannot succeed.
#[derive(Clone, Debug, Default)]
pub struct Tether(Arc<AtomicBool>);

impl Tether {
    /// Makes the body fail, so that it cannot run ahead and push the others out of the buffer.
    pub(crate) fn cut(&self) {
        self.0.store(true, SeqCst);
    }

    pub(crate) fn is_cut(&self) -> bool {
        self.0.load(SeqCst)
    }
}
