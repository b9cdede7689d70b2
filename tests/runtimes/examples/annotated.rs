//! With no timer, `cargo check` must refuse this function.

#[method_retry::method_retry(initial_interval_ms = 1)]
async fn fetch() -> std::io::Result<()> {
    Ok(())
}

fn main() -> std::io::Result<()> {
    smol::block_on(fetch())
}
