use method_retry::{Preset, method_retry};

#[method_retry(preset = Preset::STANDARD.attempt_timeout(std::time::Duration::from_secs(9)))]
fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
