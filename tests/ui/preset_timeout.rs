use method_retry::{Preset, method_retry};

#[method_retry(preset = Preset::STANDARD.total_timeout(std::time::Duration::from_secs(9)))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {}
