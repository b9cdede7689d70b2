use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
#[track_caller]
async fn fetch() -> Result<(), ()> {
    Ok(())
}

fn main() {}
