use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 2, maximum_attempt_timeout_secs = 1)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
