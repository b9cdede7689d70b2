use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, do_not_retry = [type method_retry::Cancelled])]
async fn fetch() -> anyhow::Result<()> {
    Ok(())
}

fn main() {}
