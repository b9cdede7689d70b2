use method_retry::method_retry;

const LIMIT: usize = 3;

#[method_retry(initial_interval_secs = 1, maximum_attempts = LIMIT)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
