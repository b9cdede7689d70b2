use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, maximum_attempts = N)]
async fn fetch<const N: u32>() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
