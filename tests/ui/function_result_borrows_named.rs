use method_retry::method_retry;

#[method_retry(initial_interval_secs = 1)]
fn fill<'a>(name: &str, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], ()> {
    buffer.extend(name.bytes());
    Ok(buffer)
}

fn main() {}
