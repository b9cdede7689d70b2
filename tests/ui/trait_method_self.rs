use method_retry::method_retry;

#[method_retry]
trait Payments {
    fn split(&self) -> (Box<Self>, u8);
}

fn main() {}
