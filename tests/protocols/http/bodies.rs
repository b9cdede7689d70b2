//! A body that breaks off is retried, and one that is wrong is not.

use async_compression::tokio::bufread::{BrotliEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder};
use tokio::io::AsyncReadExt;

use super::{classify, client};
use crate::socket::Server;

const ENCODINGS: [&str; 4] = ["gzip", "deflate", "br", "zstd"];

async fn compressed(encoding: &str) -> Vec<u8> {
    let (text, mut body) = (&b"a text, a text, and no number"[..], Vec::new());
    let read = match encoding {
        "gzip" => GzipEncoder::new(text).read_to_end(&mut body).await,
        "deflate" => ZlibEncoder::new(text).read_to_end(&mut body).await,
        "br" => BrotliEncoder::new(text).read_to_end(&mut body).await,
        _ => ZstdEncoder::new(text).read_to_end(&mut body).await,
    };
    read.unwrap();
    body
}

/// The failure type, and how many requests the server saw out of two.
async fn outcome(header: &str, body: &[u8]) -> (String, u32) {
    let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\n{header}\r\n\r\n");
    let server = Server::replying([head.as_bytes(), body].concat()).await;
    (classify(&client(), &server.url("http")).await.0, server.connections())
}

#[tokio::test]
async fn a_body_short_of_its_length_is_retried() {
    assert_eq!(outcome("content-length: 9", b"1").await, ("Body".into(), 2));
    assert_eq!(outcome("transfer-encoding: chunked", b"1\r\n1\r\n").await, ("Body".into(), 2));
}

#[tokio::test]
async fn a_compressed_body_is_retried_wherever_it_is_cut() {
    for encoding in ENCODINGS {
        let body = compressed(encoding).await;
        for length in 1..body.len() {
            let outcome = outcome(&format!("content-encoding: {encoding}"), &body[..length]).await;
            assert_eq!(outcome, ("Body".into(), 2), "{encoding} cut at {length}");
        }
    }
}

#[tokio::test]
async fn a_whole_body_that_does_not_decode_is_final() {
    assert_eq!(outcome("content-length: 0", b"").await, ("Decode".into(), 1));
    for encoding in ENCODINGS {
        for body in [compressed(encoding).await, vec![0xff; 64]] {
            let outcome = outcome(&format!("content-encoding: {encoding}"), &body).await;
            assert_eq!(outcome, ("Decode".into(), 1), "{encoding}: {body:?}");
        }
    }
}
