use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, no_clone = [name, name])]
async fn fetch(name: String) -> Result<usize, ()> {
    Ok(name.len())
}

fn main() {}
