use method_retry::method_retry;

#[track_caller]
#[method_retry(initial_interval_secs = 1)]
fn fetch() -> Result<u32, ()> {
    Ok(std::panic::Location::caller().line())
}

fn main() {}
