//! Calls a flaky server on loopback: a recovery, a per-call override, and an error that is not retried.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use method_retry::{Failure, RetryOptions, method_retry};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Debug, thiserror::Error, Failure)]
enum ApiError {
    #[error("no such user")]
    NotFound,
    #[error("the server is busy")]
    Busy,
    #[error("network: {0}")]
    Io(#[from] io::Error),
}

#[method_retry(
    initial_interval_ms = 400,
    maximum_attempts = 5,
    do_not_retry = [ApiError::NotFound],
    attempt = attempt,
)]
async fn fetch(server: SocketAddr, user: &str, began: Instant) -> Result<String, ApiError> {
    let result = request(server, user).await;
    let outcome = result.as_ref().map_or_else(ToString::to_string, |_| "ok".into());
    let (number, millis) = (attempt.number(), began.elapsed().as_millis());
    println!("  attempt {number} at {millis:>4} ms: {outcome}");
    result
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let server = listener.local_addr()?;
    tokio::spawn(serve(listener));

    println!("A recovery, with the annotation's waits of 400 ms and then 800 ms:");
    let result = fetch(server, "user-1", Instant::now()).await;
    println!("  => {result:?}\n");

    println!("An override for one call, which waits 50 ms and then 100 ms:");
    let quick = RetryOptions::builder().initial_interval(Duration::from_millis(50)).build();
    let result = fetch(server, "user-2", Instant::now()).with_options(&quick).await;
    println!("  => {result:?}\n");

    println!("An error that is listed in do_not_retry:");
    if let Err(error) = fetch(server, "nobody", Instant::now()).detailed().await {
        println!("  => {error}");
    }
    Ok(())
}

async fn request(server: SocketAddr, user: &str) -> Result<String, ApiError> {
    let mut socket = TcpStream::connect(server).await?;
    socket.write_all(format!("{user}\n").as_bytes()).await?;
    match BufReader::new(socket).lines().next_line().await?.as_deref() {
        None => Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
        Some("busy") => Err(ApiError::Busy),
        Some("unknown") => Err(ApiError::NotFound),
        Some(record) => Ok(record.to_owned()),
    }
}

/// For each user, hangs up on the first request, refuses the second and answers the third.
async fn serve(listener: TcpListener) -> io::Result<()> {
    let mut requests = HashMap::<String, u32>::new();
    loop {
        let (mut socket, _) = listener.accept().await?;
        let user = BufReader::new(&mut socket).lines().next_line().await?.unwrap_or_default();
        let count = requests.entry(user.clone()).or_default();
        *count += 1;
        let reply = match count {
            _ if !user.starts_with("user-") => "unknown".to_owned(),
            1 => continue,
            2 => "busy".to_owned(),
            _ => format!("the record of {user}"),
        };
        socket.write_all(format!("{reply}\n").as_bytes()).await?;
    }
}
