#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(nonretryable)]
    NotFound,
}

fn main() {}
