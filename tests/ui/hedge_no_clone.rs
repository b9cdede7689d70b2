use method_retry::{Hedge, method_retry};

#[method_retry(initial_interval_secs = 1, hedge = hedge, no_clone = [key])]
async fn fetch(hedge: &Hedge, key: String) -> std::io::Result<()> {
    println!("{hedge:?} {key}");
    Ok(())
}

fn main() {}
