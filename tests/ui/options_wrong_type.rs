use method_retry::method_retry;

#[method_retry(options = method_retry::RetryOptions::builder())]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
