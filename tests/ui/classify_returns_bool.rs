use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, classify = |_, _| true)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
