//! With no timer, `cargo build` must refuse this call.

use method_retry::{RetryOptions, retry};

fn main() {
    let options = RetryOptions::default();
    smol::block_on(retry(&options, || async { std::io::Result::Ok(()) })).unwrap();
}
