//! Hedging over real connections, on the real clock.

use std::io;
use std::net::SocketAddr;

use method_retry::{Hedge, method_retry};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

use crate::script::eager;
use crate::support::secs;

#[method_retry(initial_interval_ms = 1, maximum_attempts = 1, hedge = hedge)]
async fn ask(hedge: &Hedge, address: SocketAddr) -> io::Result<String> {
    let mut reply = String::new();
    TcpStream::connect(address).await?.read_to_string(&mut reply).await?;
    Ok(reply)
}

#[tokio::test]
async fn a_stalled_connection_is_overtaken_and_closed() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = async {
        let (mut stalled, _) = listener.accept().await.unwrap();
        listener.accept().await.unwrap().0.write_all(b"second").await.unwrap();
        stalled.read(&mut [0]).await.unwrap()
    };
    let hedge = eager();
    let both = async { tokio::join!(ask(&hedge, listener.local_addr().unwrap()), server) };
    let (reply, read_from_loser) = timeout(secs(60), both).await.unwrap();
    assert_eq!((&*reply.unwrap(), read_from_loser), ("second", 0));
}
