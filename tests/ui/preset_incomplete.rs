use method_retry::{Preset, method_retry};

#[method_retry(preset = Preset::EMPTY)]
async fn fetch() -> Result<(), std::io::Error> {
    Ok(())
}

fn main() {}
