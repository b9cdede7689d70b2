use method_retry::{Hedge, method_retry};

#[method_retry(initial_interval_secs = 1, hedge = 50)]
async fn fetch() -> std::io::Result<()> {
    println!("{:?}", Hedge::new());
    Ok(())
}

fn main() {}
