use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use super::answer::answer;
use crate::api;
use crate::state::{Shared, lock};

/// Serves connections until dropped. `axum::serve` could not close one in place of a reply.
pub(crate) async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, server: Arc<Shared>) {
    let router = api::router(server.clone());
    while let Ok((socket, _)) = listener.accept().await {
        server.connections_accepted.fetch_add(1, Ordering::Relaxed);
        let _ = socket.set_nodelay(true);
        let (tls, shared, router) = (tls.clone(), server.clone(), router.clone());
        let mut connections = lock(&server.connections);
        while connections.try_join_next().is_some() {}
        connections.spawn(async move {
            match tls {
                None => serve(socket, shared, router).await,
                Some(tls) => {
                    if let Ok(stream) = tls.accept(socket).await {
                        serve(stream, shared, router).await;
                    }
                }
            }
        });
    }
}

async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, server: Arc<Shared>, router: Router) {
    let service = service_fn(|request| answer(server.clone(), router.clone(), request));
    // Broken connections are the point of many tests.
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
}
