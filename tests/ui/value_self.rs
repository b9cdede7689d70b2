use method_retry::method_retry;

struct Client;

impl Client {
    const TRIES: u32 = 3;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = Self::TRIES)]
    async fn fetch(&self) -> Result<(), ()> {
        Ok(())
    }
}

fn main() {}
