use method_retry::method_retry;

#[method_retry(initial-retry-delay = "1s")]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
