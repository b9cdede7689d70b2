use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, expiration_secs = 0)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
