use method_retry::{RetryOptions, method_retry};

#[method_retry(options = options)]
fn fetch(options: &RetryOptions) -> Result<(), String> {
    Ok(())
}

fn main() {}
