#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(retry_after = seconds)]
    Busy { seconds: u64 },
}

fn main() {}
