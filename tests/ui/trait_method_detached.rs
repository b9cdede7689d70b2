use method_retry::method_retry;

#[method_retry]
trait Payments {
    #[method_retry(initial_interval_secs = 1)]
    fn charge(&self) -> impl Future<Output = Result<(), ()>> + 'static;
}

fn main() {}
