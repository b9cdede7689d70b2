use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, name = "shop::*")]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
