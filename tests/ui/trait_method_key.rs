use method_retry::method_retry;

#[method_retry]
trait Payments {
    #[method_retry(initial_interval_secs = 1, attempt = attempt)]
    async fn charge(&self) -> Result<(), ()>;
}

fn main() {}
