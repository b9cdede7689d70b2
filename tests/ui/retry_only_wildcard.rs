use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, retry_only = [_])]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
