use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, maximum_attempts = 3, maximum_attempts = 4)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
