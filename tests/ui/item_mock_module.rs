use method_retry::method_retry;

// What `#[automock]` writes for a method `fetch` whose annotation it can see.
#[method_retry(initial_interval_secs = 1)]
pub mod __fetch {}

fn main() {}
