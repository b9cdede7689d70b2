#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(retry_after = delay)]
    Busy { wait: std::time::Duration },
}

fn main() {}
