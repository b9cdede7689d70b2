use method_retry::method_retry;

#[method_retry(initial_interval_ms = "100ms")]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
