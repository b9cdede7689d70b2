use method_retry::method_retry;

#[method_retry(initial_interval = 5)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
