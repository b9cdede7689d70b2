use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, no_clone = [name])]
async fn fetch(name: &str) -> Result<usize, std::io::Error> {
    Ok(name.len())
}

fn main() {}
