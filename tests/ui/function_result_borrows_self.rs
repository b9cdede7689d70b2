use method_retry::method_retry;

struct Reader(String);

impl Reader {
    #[method_retry(initial_interval_secs = 1)]
    async fn line(&mut self) -> Result<&str, ()> {
        Ok(&self.0)
    }
}

fn main() {}
