use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, attempt = id)]
async fn fetch(id: u32) -> Result<u32, std::io::Error> {
    Ok(id)
}

fn main() {}
