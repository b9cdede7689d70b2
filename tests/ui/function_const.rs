use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
const fn fetch() -> Result<(), ()> {
    Ok(())
}

fn main() {}
