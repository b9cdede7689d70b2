//! The annotated trait, taken apart. The files beside this one each write a part of its stub.

use proc_macro2::Ident;
use syn::{ItemTrait, Path};

use super::method::Method;

pub(super) struct Trait<'a> {
    /// The trait without the annotations on its methods.
    pub(super) item: &'a ItemTrait,
    pub(super) methods: Vec<Method>,
    /// The name of the stub type.
    pub(super) stub: Ident,
    /// The path of the `method_retry` crate.
    pub(super) library: &'a Path,
}
