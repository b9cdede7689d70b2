#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(retryable, non_retryable)]
    Busy,
}

fn main() {}
