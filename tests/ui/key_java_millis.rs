use method_retry::method_retry;

#[method_retry(initialIntervalMillis = 100)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
