use method_retry::method_retry;

const CAP: std::time::Duration = std::time::Duration::from_secs(5);

#[method_retry(initial_interval_secs = 10, maximum_interval = CAP)]
async fn fetch<T>() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
