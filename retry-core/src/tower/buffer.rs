//! The bounded buffer between a request's body and its readers.
//!
//! Whichever reader is ahead polls the body, and a chunk is kept while another reader has yet to
//! read it. A copy that waits for a retry is such a reader. When more than the limit would be
//! kept, the readers that are furthest behind are cut off, so the one ahead always gets it all.

use std::collections::VecDeque;
use std::mem;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};

use bytes::Bytes;
use http::HeaderMap;
use http_body::{Body, Frame, SizeHint};
use http_body_util::combinators::UnsyncBoxBody;
use tower::BoxError;

/// The least that a chunk counts toward the limit, since its handle takes this much.
const CHUNK_COST: usize = 32;

pub(super) const CUT_OFF: &str = "the request's body has gone to another attempt";
const BROKEN: &str = "the request's body failed in another attempt";

pub(super) type ReaderId = u64;
pub(super) type Polled = Poll<Option<Result<Frame<Bytes>, BoxError>>>;

pub(super) struct Buffer {
    source: Source,
    chunks: VecDeque<Bytes>,
    /// The number of the first of `chunks`.
    first: u64,
    /// What `chunks` count toward the limit.
    size: usize,
    limit: usize,
    /// The readers that are neither dropped nor cut off.
    readers: Vec<Reader>,
    next_id: ReaderId,
    /// The reader for whose sake the others may not poll the body.
    holder: Option<ReaderId>,
    /// Made when a reader first has to wait, which one of a unary call never does.
    waiting: Option<Arc<Waiting>>,
}

enum Source {
    Open(UnsyncBoxBody<Bytes, BoxError>),
    Ended { trailers: Option<HeaderMap> },
    Broken,
}

#[derive(Clone, Copy)]
struct Reader {
    id: ReaderId,
    /// The number of the chunk that it reads next.
    next: u64,
    has_ended: bool,
}

impl Buffer {
    /// Its only reader is number 0.
    pub(super) fn new(body: UnsyncBoxBody<Bytes, BoxError>, limit: usize) -> Self {
        let mut readers = Vec::with_capacity(2);
        readers.push(Reader { id: 0, next: 0, has_ended: false });
        Self {
            source: Source::Open(body),
            chunks: VecDeque::new(),
            first: 0,
            size: 0,
            limit,
            readers,
            next_id: 1,
            holder: None,
            waiting: None,
        }
    }

    /// Adds a reader at the place of `id`, if that can still get to the end.
    pub(super) fn copy(&mut self, id: ReaderId) -> Option<ReaderId> {
        let copy = Reader { id: self.next_id, ..self.intact(id)? };
        self.next_id += 1;
        self.readers.push(copy);
        Some(copy.id)
    }

    pub(super) fn hold(&mut self, id: ReaderId) -> bool {
        self.holder = self.intact(id).map(|reader| reader.id);
        self.holder.is_some()
    }

    /// Cuts off the readers that `keep` refuses.
    pub(super) fn retain(&mut self, keep: impl Fn(ReaderId) -> bool) {
        self.readers.retain(|reader| keep(reader.id));
        self.holder = self.holder.filter(|&holder| keep(holder) && self.readers.len() > 1);
        self.trim();
        if let Some(waiting) = &self.waiting {
            waiting.wake_by_ref();
        }
    }

    pub(super) fn poll_frame(&mut self, id: ReaderId, cx: &mut Context<'_>) -> Polled {
        loop {
            let Some(index) = self.readers.iter().position(|reader| reader.id == id) else {
                return Poll::Ready(Some(Err(CUT_OFF.into())));
            };
            let chunk = self.unread(self.readers[index]).next().cloned();
            let reader = &mut self.readers[index];
            if let Some(chunk) = chunk {
                reader.next += 1;
                self.trim();
                return Poll::Ready(Some(Ok(Frame::data(chunk))));
            }
            match &self.source {
                Source::Open(_) => {}
                Source::Broken => return Poll::Ready(Some(Err(BROKEN.into()))),
                Source::Ended { trailers } => {
                    let is_due = !mem::replace(&mut reader.has_ended, true);
                    let trailers = trailers.as_ref().filter(|_| is_due).cloned();
                    return Poll::Ready(trailers.map(|it| Ok(Frame::trailers(it))));
                }
            }
            let is_held = self.holder.is_some_and(|holder| holder != id);
            if !is_held && self.waiting.is_none() && self.poll_source(cx.waker())?.is_ready() {
                continue;
            }
            let waiting = self.waiting.get_or_insert_default().clone();
            waiting.add(cx.waker());
            if is_held || self.poll_source(&waiting.clone().into())?.is_pending() {
                return Poll::Pending;
            }
            waiting.wake_others(cx.waker());
        }
    }

    /// Takes one frame from the body.
    fn poll_source(&mut self, waker: &Waker) -> Poll<Result<(), BoxError>> {
        // A body that fails or panics is not put back.
        let Source::Open(mut body) = mem::replace(&mut self.source, Source::Broken) else {
            unreachable!("only an open source is polled");
        };
        let Poll::Ready(frame) = Pin::new(&mut body).poll_frame(&mut Context::from_waker(waker))
        else {
            self.source = Source::Open(body);
            return Poll::Pending;
        };
        self.source = match frame.transpose()?.map(Frame::into_data) {
            Some(Ok(chunk)) => {
                self.size += cost(&chunk);
                self.chunks.push_back(chunk);
                Source::Open(body)
            }
            Some(Err(last)) => Source::Ended { trailers: last.into_trailers().ok() },
            None => Source::Ended { trailers: None },
        };
        Poll::Ready(Ok(()))
    }

    /// Frees the chunks that every reader has read, and those past the limit.
    fn trim(&mut self) {
        while let Some(chunk) = self.chunks.front() {
            let first = self.first;
            if self.size <= self.limit && self.readers.iter().any(|it| it.next == first) {
                return;
            }
            self.readers.retain(|reader| reader.next > first);
            self.size -= cost(chunk);
            self.chunks.pop_front();
            self.first += 1;
        }
    }

    pub(super) fn is_end_stream(&self, id: ReaderId) -> bool {
        self.intact(id).is_some_and(|reader| {
            self.unread(reader).next().is_none()
                && match &self.source {
                    Source::Open(body) => body.is_end_stream(),
                    Source::Ended { trailers } => trailers.is_none() || reader.has_ended,
                    Source::Broken => false,
                }
        })
    }

    pub(super) fn size_hint(&self, id: ReaderId) -> SizeHint {
        let Some(reader) = self.intact(id) else { return SizeHint::new() };
        let kept: u64 = self.unread(reader).map(|chunk| chunk.len() as u64).sum();
        let rest = match &self.source {
            Source::Open(body) => body.size_hint(),
            // With a length, HTTP/1 would send no trailers.
            Source::Ended { trailers: Some(_) } | Source::Broken => SizeHint::new(),
            Source::Ended { trailers: None } => SizeHint::with_exact(0),
        };
        let mut hint = SizeHint::new();
        hint.set_lower(rest.lower().saturating_add(kept));
        if let Some(upper) = rest.upper() {
            hint.set_upper(upper.saturating_add(kept));
        }
        hint
    }

    /// The reader, unless it is cut off or the body has failed.
    fn intact(&self, id: ReaderId) -> Option<Reader> {
        let reader = self.readers.iter().find(|reader| reader.id == id);
        reader.filter(|_| !matches!(self.source, Source::Broken)).copied()
    }

    fn unread(&self, reader: Reader) -> impl Iterator<Item = &Bytes> {
        let read = usize::try_from(reader.next - self.first).expect("it is within `chunks`");
        self.chunks.range(read..)
    }
}

fn cost(chunk: &Bytes) -> usize {
    chunk.len().max(CHUNK_COST)
}

/// The tasks that wait for the body, which itself remembers only one waker.
#[derive(Default)]
struct Waiting(Mutex<Vec<Waker>>);

impl Waiting {
    fn add(&self, waker: &Waker) {
        let mut wakers = self.lock();
        if !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
    }

    fn wake_others(&self, running: &Waker) {
        self.lock().drain(..).filter(|waker| !waker.will_wake(running)).for_each(Waker::wake);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Waker>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.lock().drain(..).for_each(Waker::wake);
    }
}
