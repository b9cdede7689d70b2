use method_retry::method_retry;

#[derive(Debug, method_retry::Failure)]
enum ApiError {
    NotFound,
    Status(u16),
}

#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5)]
async fn fetch() -> Result<(), ApiError> {
    Ok(())
}

fn main() {}
