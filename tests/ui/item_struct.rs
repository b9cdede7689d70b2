use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
struct Client;

fn main() {}
