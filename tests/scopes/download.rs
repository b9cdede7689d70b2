//! A download of 100 MB over connections that keep breaking.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::LazyLock;
use std::thread;

use futures_util::{TryStreamExt, stream};
use method_retry::{method_retry, retry_stream};
use reqwest::{Client, Response};

use crate::support::every;

const SIZE: usize = 100_000_000;
/// The server drops each connection after this many bytes.
const PER_CONNECTION: usize = 3_000_001;
/// The file repeats with this period, a prime, so that a lost or doubled chunk shows.
const PERIOD: usize = 65_537;

static PATTERN: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..PERIOD).map(|at| (at * at % PERIOD).to_le_bytes()[0]).collect());

/// The file's bytes from `at`: at most `length` of them.
fn piece(at: usize, length: usize) -> &'static [u8] {
    let rest = &PATTERN[at % PERIOD..];
    &rest[..length.min(rest.len())]
}

/// Answers ranges until it has sent the file's end, and gives the number of connections.
fn serve(listener: &TcpListener) -> usize {
    for connections in 1.. {
        let (mut socket, _) = listener.accept().unwrap();
        let lines = BufReader::new(&socket).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")).unwrap();
        let mut at: usize = range.trim_end_matches('-').parse().unwrap();
        let (left, end) = (SIZE - at, SIZE.min(at + PER_CONNECTION));
        write!(socket, "HTTP/1.1 206 Partial Content\r\ncontent-length: {left}\r\n\r\n").unwrap();
        while at < end {
            at += socket.write(piece(at, end - at)).unwrap();
        }
        if end == SIZE {
            return connections;
        }
    }
    unreachable!()
}

/// Checks a chunk against the file, and moves `received` past it.
fn receive(received: &mut usize, mut chunk: &[u8]) {
    while !chunk.is_empty() {
        let expected = piece(*received, chunk.len());
        chunk = chunk.strip_prefix(expected).expect("the bytes are the file's");
        *received += expected.len();
    }
}

async fn request(client: &Client, url: &str, from: usize) -> reqwest::Result<Response> {
    client.get(url).header("range", format!("bytes={from}-")).send().await
}

fn assert_whole_in_constant_memory(download: impl AsyncFnOnce(&Client, &str) -> usize) {
    // reqwest builds no client without a provider.
    #[expect(deprecated, reason = "ring builds much faster than the default provider")]
    let _ = tokio_rustls::rustls::crypto::ring::default_provider().install_default();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/file", listener.local_addr().unwrap());
    let server = thread::spawn(move || serve(&listener));
    let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let memory = allocation_counter::measure(|| {
        assert_eq!(runtime.block_on(download(&client, &url)), SIZE);
    });
    assert_eq!(server.join().unwrap(), SIZE.div_ceil(PER_CONNECTION));
    // This is less than one connection carries. The HTTP client's buffers are nearly all of it.
    assert!(memory.bytes_max < 2_500_000, "{memory:?}");
}

#[test]
fn with_progress() {
    #[method_retry(initial_interval_ms = 1, maximum_attempts = 2, attempt = attempt)]
    async fn download(client: &Client, url: &str, received: &mut usize) -> reqwest::Result<()> {
        let mut response = request(client, url, *received).await?;
        while let Some(chunk) = response.chunk().await? {
            receive(received, &chunk);
            attempt.progressed();
        }
        Ok(())
    }

    assert_whole_in_constant_memory(async |client, url| {
        let mut received = 0;
        download(client, url, &mut received).await.unwrap();
        received
    });
}

#[test]
fn as_a_stream() {
    assert_whole_in_constant_memory(async |client, url| {
        let open = |&from: &usize| async move {
            let next = |mut response: Response| async {
                reqwest::Result::Ok(response.chunk().await?.map(|chunk| (chunk, response)))
            };
            Ok(stream::try_unfold(request(client, url, from).await?, next))
        };
        let options = every(1).maximum_attempts(2).build();
        let chunks = retry_stream(&options, 0, open, |from, chunk| *from += chunk.len());
        let check = async |mut received, chunk| {
            receive(&mut received, AsRef::<[u8]>::as_ref(&chunk));
            Ok(received)
        };
        chunks.try_fold(0, check).await.unwrap()
    });
}
