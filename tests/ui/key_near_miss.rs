use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1, max_attempts = 3, attempt = attempt)]
async fn fetch() -> Result<(), std::io::Error> {
    println!("{}", attempt.number());
    Ok(())
}

fn main() {
    let _call = fetch().with_options(&Default::default());
}
