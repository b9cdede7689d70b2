//! What the stub of an annotated trait is built from.

mod builder;
mod method;
mod options;
mod wrapped;

pub use builder::StubBuilder;
pub use method::Method;
pub use options::StubOptions;
pub use wrapped::WrappedMethod;
