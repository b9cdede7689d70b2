use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, maximum_attempts = tries + 1)]
async fn fetch(tries: u32) -> Result<u32, std::io::Error> {
    Ok(tries)
}

fn main() {}
