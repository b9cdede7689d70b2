use method_retry::method_retry;

struct Connection;

#[method_retry(initial_interval_secs = 1)]
async fn fetch(connection: Connection) -> Result<(), std::io::Error> {
    drop(connection);
    Ok(())
}

fn main() {}
