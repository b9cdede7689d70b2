use method_retry::method_retry;

const WAIT: i32 = -1;

#[method_retry(initial_interval_secs = WAIT)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
