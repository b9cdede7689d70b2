use method_retry::method_retry;

#[method_retry(maximum_attempts = 3)]
trait Payments {
    #[method_retry(initial_interval_secs = 1)]
    async fn charge(&self) -> Result<(), ()>;
}

fn main() {}
