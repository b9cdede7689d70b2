use method_retry::method_retry;

#[method_retry(options = None::<method_retry::RetryOptions>, attempt_timeout_ms = 0)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
