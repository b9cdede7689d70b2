use method_retry::method_retry;

#[method_retry(maximum_attempts = 3)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
