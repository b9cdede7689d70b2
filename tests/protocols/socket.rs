//! A server that counts its connections and leaves the rest to the test.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};

pub async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// An address that refuses connections. While the socket lives, no other test can take its port.
pub fn refusing() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub struct Server {
    pub address: SocketAddr,
    connections: Arc<AtomicU32>,
}

impl Server {
    pub async fn new<F>(mut handle: impl FnMut(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (listener, address) = listen().await;
        let connections = Arc::new(AtomicU32::new(0));
        let count = connections.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                count.fetch_add(1, Ordering::SeqCst);
                tokio::spawn(handle(socket));
            }
        });
        Self { address, connections }
    }

    /// Answers one request on each connection with these bytes, and closes it.
    pub async fn replying(reply: impl Into<Vec<u8>>) -> Self {
        let reply = reply.into();
        Self::new(move |mut socket| {
            let reply = reply.clone();
            async move {
                _ = socket.read(&mut [0; 4096]).await;
                _ = socket.write_all(&reply).await;
                close(socket).await;
            }
        })
        .await
    }

    pub async fn resetting() -> Self {
        Self::new(|socket| async move {
            _ = socket.readable().await;
            socket.set_zero_linger().unwrap();
        })
        .await
    }

    pub fn url(&self, scheme: &str) -> String {
        format!("{scheme}://{}", self.address)
    }

    pub fn connections(&self) -> u32 {
        self.connections.load(Ordering::SeqCst)
    }
}

/// Closing with input unread would reset the connection, and the client might lose the reply.
pub async fn close(mut socket: TcpStream) {
    _ = socket.shutdown().await;
    _ = socket.read_to_end(&mut Vec::new()).await;
}
