use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, retry_only = [method_retry::Cancelled])]
async fn fetch() -> Result<(), anyhow::Error> {
    Ok(())
}

fn main() {}
