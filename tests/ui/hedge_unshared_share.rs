use method_retry::{Hedge, method_retry};

#[method_retry(initial_interval_secs = 1, hedge = Hedge::after(std::time::Duration::ZERO).extra_load(0.1))]
async fn fetch() -> std::io::Result<()> {
    println!("{:?}", Hedge::new());
    Ok(())
}

fn main() {}
