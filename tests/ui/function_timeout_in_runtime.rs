use method_retry::method_retry;

#[tokio::main]
#[tracing::instrument]
#[method_retry(initial_interval_secs = 1, total_timeout_secs = 5)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
