use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, retry_only = [])]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
