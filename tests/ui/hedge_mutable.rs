use method_retry::{Hedge, method_retry};

#[method_retry(initial_interval_secs = 1, hedge = hedge)]
async fn fetch(hedge: &Hedge, into: &mut String) -> std::io::Result<()> {
    into.push_str(&format!("{hedge:?}"));
    Ok(())
}

fn main() {}
