//! Generates the programs whose builds are timed.

/// What the functions of a program return. Generic code is compiled again for each new type.
#[derive(Clone, Copy, PartialEq)]
pub enum Returns {
    OneType,
    OwnValue,
    OwnValueAndError,
}

/// A program that calls this many async functions, each with `attribute` and a body of its own.
pub fn program(attribute: &str, functions: usize, returns: Returns) -> String {
    let definitions: String = (0..functions).map(|n| definition(attribute, n, returns)).collect();
    let calls: String = (0..functions).map(|n| call(n, returns)).collect();
    format!(
        "{definitions}\
         type Call = fn() -> std::pin::Pin<Box<dyn Future<Output = std::io::Result<u64>>>>;\n\
         const CALLS: &[Call] = &[{calls}];\n\
         fn main() {{ let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(); \
         for call in CALLS {{ runtime.block_on(call()).unwrap(); }} }}\n"
    )
}

fn definition(attribute: &str, n: usize, returns: Returns) -> String {
    let (mut value_type, mut value) = ("u64".to_owned(), format!("id + {n}"));
    let mut error_type = "std::io::Error".to_owned();
    let mut error = "std::io::ErrorKind::Other.into()".to_owned();
    let mut types = Vec::new();
    if returns != Returns::OneType {
        types.push(format!("#[allow(dead_code)] struct T{n}(u64, String);"));
        (value_type, value) = (format!("T{n}"), format!("T{n}({value}, String::new())"));
    }
    if returns == Returns::OwnValueAndError {
        types.push(format!(
            "#[derive(Debug)] struct E{n}(std::io::Error); impl std::error::Error for E{n} {{}} \
             impl std::fmt::Display for E{n} {{ \
             fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {{ self.0.fmt(f) }} }}"
        ));
        (error_type, error) = (format!("E{n}"), format!("E{n}({error})"));
    }
    format!(
        "{} {attribute} async fn f{n}(id: u64) -> Result<{value_type}, {error_type}> {{ \
         tokio::task::yield_now().await; \
         if std::hint::black_box(id) == {n} {{ Err({error}) }} else {{ Ok({value}) }} }}\n",
        types.concat()
    )
}

/// An entry of `CALLS`. A function with types of its own needs a wrapper to fit there.
fn call(n: usize, returns: Returns) -> String {
    if returns == Returns::OneType {
        return format!("|| Box::pin(f{n}(9999)),\n");
    }
    format!(
        "|| Box::pin(async {{ assert!(std::hint::black_box(f{n}(9999).await).is_ok()); Ok(0) }}),\n"
    )
}
