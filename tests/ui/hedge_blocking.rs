use method_retry::{Hedge, method_retry};

#[method_retry(initial_interval_secs = 1, hedge = hedge)]
fn fetch(hedge: &Hedge) -> std::io::Result<()> {
    println!("{hedge:?}");
    Ok(())
}

fn main() {}
