use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
fn size(text: impl AsRef<str>) -> Result<usize, ()> {
    Ok(text.as_ref().len())
}

fn main() {}
