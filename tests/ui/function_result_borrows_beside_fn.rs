use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
fn fill(buffer: &mut Vec<u8>) -> Result<(&[u8], fn()), ()> {
    Ok((buffer, || ()))
}

fn main() {}
