use method_retry::{Preset, method_retry};

#[method_retry(preset = Preset::STANDARD, initial_interval_secs = 10)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
