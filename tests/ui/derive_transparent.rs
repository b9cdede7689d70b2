#[derive(method_retry::Failure)]
enum ApiError {
    #[failure(transparent)]
    Io(std::io::Error, u8),
}

fn main() {}
