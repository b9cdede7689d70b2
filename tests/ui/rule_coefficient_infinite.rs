use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, backoff_coefficient = f64::INFINITY)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
