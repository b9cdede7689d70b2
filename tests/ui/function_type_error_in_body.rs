use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
async fn fetch() -> Result<u32, std::io::Error> {
    let count: u32 = "seven";
    Ok(count)
}

fn main() {}
