use method_retry::method_retry;

#[method_retry(initial_interval = std::convert::identity(limits.0.clone()))]
async fn fetch(limits: (std::time::Duration,)) -> Result<u64, ()> {
    Ok(limits.0.as_secs())
}

fn main() {}
