use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, do_not_retry = [""])]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
