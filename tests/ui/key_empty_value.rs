use method_retry::method_retry;

#[method_retry(jitter = , initial_interval_secs = 1)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
