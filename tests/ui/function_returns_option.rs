use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
async fn fetch() -> Option<u8> {
    None
}

fn main() {}
