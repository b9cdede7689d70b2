use method_retry::method_retry;

struct Client;

#[method_retry(initial_interval_secs = 1)]
impl Client {
    async fn fetch(&self) -> Result<(), ()> {
        Ok(())
    }
}

fn main() {}
