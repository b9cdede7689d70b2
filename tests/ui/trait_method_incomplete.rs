use method_retry::method_retry;

#[method_retry]
trait Payments {
    #[method_retry(maximum_attempts = 3)]
    async fn charge(&self) -> Result<(), ()>;
}

fn main() {}
