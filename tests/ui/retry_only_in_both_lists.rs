use method_retry::method_retry;

#[derive(Debug, method_retry::Failure)]
enum ApiError {
    Busy,
    Status(u16),
}

#[method_retry(initial_interval_secs = 1, retry_only = ["Busy"], do_not_retry = ["Busy"])]
async fn fetch() -> Result<(), ApiError> {
    Ok(())
}

fn main() {}
