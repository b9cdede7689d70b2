use method_retry::method_retry;

struct User;

#[method_retry(initial_interval_secs = 1)]
async fn fetch() -> User {
    User
}

fn main() {}
