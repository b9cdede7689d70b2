use method_retry::method_retry;

struct Client;

impl Client {
    #[method_retry(initial_interval_secs = 1)]
    async fn close(self) -> Result<Self, ()> {
        Ok(self)
    }
}

fn main() {}
