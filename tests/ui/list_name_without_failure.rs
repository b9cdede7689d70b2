use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, do_not_retry = ["NotFound"])]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
