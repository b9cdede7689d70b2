use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, do_not_retry = [std::cmp::Ordering::Less])]
async fn fetch() -> anyhow::Result<()> {
    Ok(())
}

fn main() {}
