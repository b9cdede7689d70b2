use method_retry::method_retry;

#[method_retry(initialIntervalSeconds = 1)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
