#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(transparent)]
    Text(String),
}

fn main() {}
