#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(non_retryable, cancelled)]
    NotFound,
}

fn main() {}
