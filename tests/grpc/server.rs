//! A gRPC server that answers each attempt from a script, and records what it was sent.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use h2::server::SendResponse;
use h2::{Reason, RecvStream};
use http::{HeaderMap, Request, Response};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep};
use tonic::Code;
use tonic::transport::{Channel, Endpoint};

use crate::support::ms;

/// An answer. Unless it says otherwise, it comes after the whole request.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// An empty message and `OK`.
    Reply,
    /// Only trailers.
    Fail(Code),
    /// The same, after this many milliseconds.
    Slow(u64, Code),
    /// The same, as soon as the request's first chunk is there.
    Early(Code),
    /// The same, with `grpc-retry-pushback-ms`.
    Pushback(Code, &'static str),
    /// Headers, and then trailers.
    Headers(Code),
    /// Headers, a message, and then trailers.
    Message(Code),
    /// Headers and nothing more.
    Stall,
    /// No answer.
    Hang,
    /// A gateway's status.
    Http(u16),
    /// `REFUSED_STREAM`.
    Refuse,
    /// The connection is closed.
    Disconnect,
    /// The same, after a graceful `GOAWAY` that includes this attempt.
    GoAway,
}

/// An attempt as the server saw it.
#[derive(Clone, Debug)]
pub struct Seen {
    pub at: Duration,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).map(|value| value.to_str().unwrap().to_owned())
    }
}

#[derive(Clone)]
pub struct Server {
    script: Arc<Mutex<VecDeque<Step>>>,
    seen: Arc<Mutex<Vec<Seen>>>,
    started: Instant,
}

impl Server {
    /// Once the script is over, it replies.
    pub fn new(script: &[Step]) -> Self {
        let script = Arc::new(Mutex::new(script.iter().copied().collect()));
        Self { script, seen: Arc::default(), started: Instant::now() }
    }

    /// Starts again with another script.
    pub fn play(&self, script: &[Step]) {
        *self.script.lock().unwrap() = script.iter().copied().collect();
        self.seen.lock().unwrap().clear();
    }

    /// A channel in memory, which works under a paused clock.
    pub fn channel(&self) -> Channel {
        let server = self.clone();
        let connect = tower::service_fn(move |_| {
            let (near, far) = tokio::io::duplex(1 << 16);
            tokio::spawn(server.clone().serve(far));
            std::future::ready(std::io::Result::Ok(TokioIo::new(near)))
        });
        Endpoint::from_static("http://127.0.0.1").connect_with_connector_lazy(connect)
    }

    /// Serves on loopback, and gives the address.
    pub async fn listen(&self) -> String {
        let (server, listener) = (self.clone(), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let address = listener.local_addr().unwrap().to_string();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                socket.set_nodelay(true).unwrap();
                tokio::spawn(server.clone().serve(socket));
            }
        });
        address
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn attempts(&self) -> usize {
        self.seen.lock().unwrap().len()
    }

    /// The milliseconds between the starts of attempts.
    pub fn gaps(&self) -> Vec<u128> {
        self.seen().windows(2).map(|it| it[1].at.abs_diff(it[0].at).as_millis()).collect()
    }

    /// A header of each attempt, or `-`.
    pub fn headers(&self, name: &str) -> Vec<String> {
        self.seen().iter().map(|seen| seen.header(name).unwrap_or("-".into())).collect()
    }

    pub fn elapsed(&self) -> u128 {
        self.started.elapsed().as_millis()
    }

    async fn serve(self, io: impl AsyncRead + AsyncWrite + Unpin) {
        let Ok(mut connection) = h2::server::handshake(io).await else { return };
        let (close, mut closing) = unbounded_channel();
        loop {
            let accepted = tokio::select! {
                accepted = connection.accept() => accepted,
                step = closing.recv() => {
                    let Some(Step::GoAway) = step else { return };
                    connection.abrupt_shutdown(Reason::NO_ERROR);
                    continue;
                }
            };
            let Some(Ok((request, respond))) = accepted else { return };
            tokio::spawn(self.clone().answer(request, respond, close.clone()));
        }
    }

    async fn answer(
        self,
        request: Request<RecvStream>,
        mut respond: SendResponse<Bytes>,
        close: UnboundedSender<Step>,
    ) -> Result<(), h2::Error> {
        let step = self.script.lock().unwrap().pop_front().unwrap_or(Step::Reply);
        let (at, (head, mut stream)) = (self.started.elapsed(), request.into_parts());
        let mut body = Vec::new();
        while let Some(Ok(chunk)) = stream.data().await {
            stream.flow_control().release_capacity(chunk.len())?;
            body.extend(chunk);
            if let Step::Early(_) = step {
                break;
            }
        }
        self.seen.lock().unwrap().push(Seen { at, headers: head.headers, body });

        let grpc = || Response::builder().header("content-type", "application/grpc");
        let failure = |code: Code| grpc().header("grpc-status", i32::from(code));
        let only_headers = match step {
            Step::Fail(code) | Step::Early(code) => {
                failure(code).header("grpc-message", "scripted")
            }
            Step::Slow(millis, code) => {
                sleep(ms(millis)).await;
                failure(code)
            }
            Step::Pushback(code, wait) => failure(code).header("grpc-retry-pushback-ms", wait),
            Step::Http(status) => Response::builder().status(status),
            Step::Reply => return begin(respond, true, Some(Code::Ok)).await,
            Step::Message(code) => return begin(respond, true, Some(code)).await,
            Step::Headers(code) => return begin(respond, false, Some(code)).await,
            Step::Stall => return begin(respond, false, None).await,
            Step::Refuse => {
                respond.send_reset(Reason::REFUSED_STREAM);
                return Ok(());
            }
            Step::Hang | Step::Disconnect | Step::GoAway => {
                if !matches!(step, Step::Hang) {
                    _ = close.send(step);
                }
                return poll_fn(|cx| respond.poll_reset(cx)).await.map(drop);
            }
        };
        respond.send_response(only_headers.body(()).unwrap(), true).map(drop)
    }
}

async fn begin(
    mut respond: SendResponse<Bytes>,
    has_message: bool,
    code: Option<Code>,
) -> Result<(), h2::Error> {
    let head = Response::builder().header("content-type", "application/grpc").body(()).unwrap();
    let mut stream = respond.send_response(head, false)?;
    if has_message {
        stream.send_data(Bytes::from_static(&[0; 5]), false)?;
    }
    let Some(code) = code else { return poll_fn(|cx| stream.poll_reset(cx)).await.map(drop) };
    let status = (http::HeaderName::from_static("grpc-status"), i32::from(code).into());
    stream.send_trailers(HeaderMap::from_iter([status]))
}
