//! A real server that is stopped and restarted under load.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use method_retry::{Jitter, RetryBudget, method_retry};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::sleep;

use crate::support::ms;

/// Sockets that may share the port, so that one can hold it while the server is stopped.
fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

/// Echoes one number on each connection.
fn start(address: SocketAddr) -> io::Result<JoinHandle<()>> {
    let listener = bind(address)?.listen(1024)?;
    Ok(tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            if let Ok(number) = stream.read_u32().await {
                _ = stream.write_u32(number).await;
            }
        }
    }))
}

#[method_retry(
    initial_interval_ms = 20,
    maximum_interval_ms = 200,
    expiration_secs = 60,
    jitter = Jitter::Equal,
    budget = budget,
)]
async fn echo(
    address: SocketAddr,
    number: u32,
    budget: RetryBudget,
    attempts: Arc<AtomicU32>,
) -> io::Result<u32> {
    attempts.fetch_add(1, Relaxed);
    let mut stream = TcpStream::connect(address).await?;
    stream.write_u32(number).await?;
    stream.read_u32().await
}

#[tokio::test]
async fn no_call_is_lost_and_few_are_repeated_more_than_once() -> io::Result<()> {
    let held = bind(([127, 0, 0, 1], 0).into())?;
    let (address, budget) = (held.local_addr()?, RetryBudget::default());
    let (mut server, mut calls, attempts) = (start(address)?, JoinSet::new(), Arc::default());
    for number in 0..900 {
        if number == 100 {
            server.abort();
            _ = (&mut server).await;
        } else if number == 700 {
            server = start(address)?;
        }
        calls.spawn(echo(address, number, budget.clone(), Arc::clone(&attempts)));
        sleep(ms(1)).await;
    }
    let mut replies = calls.join_all().await.into_iter().collect::<io::Result<Vec<_>>>()?;
    replies.sort_unstable();
    assert_eq!(replies, (0..900).collect::<Vec<_>>());
    // Each of the 600 refused calls needs one retry, and the bucket may fund 100 more that fail.
    assert!((1500..=1650).contains(&attempts.load(Relaxed)), "{attempts:?}");
    Ok(())
}
