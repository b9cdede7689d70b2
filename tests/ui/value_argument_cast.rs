use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, maximum_attempts = (tries as u32))]
async fn fetch(tries: u8) -> Result<u8, ()> {
    Ok(tries)
}

fn main() {}
