use method_retry::method_retry;

#[method_retry]
trait Payments {
    #[method_retry(initial_interval_secs = 1)]
    #[track_caller]
    fn charge(&self) -> Result<(), ()>;
}

fn main() {}
