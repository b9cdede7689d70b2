use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, maximum_attempts_ms = 3)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
