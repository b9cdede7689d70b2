use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
#[method_retry(maximum_attempts = 3)]
async fn fetch() -> Result<(), ()> {
    Ok(())
}

fn main() {}
