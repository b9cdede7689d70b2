//! The names by which a list can match an error.

/// The path of an error's type, and its variant if it is an enum.
#[derive(Clone, Copy, Debug)]
pub struct TypePath {
    /// Such as `shop::ApiError`.
    pub of_type: &'static str,
    /// Such as `Gone`.
    pub variant: Option<&'static str>,
}

impl TypePath {
    /// Whether `name` is the end of the type's path or of the variant's, in whole segments. A
    /// variant needs its type, as in `ApiError::Gone`, because `rename` may have replaced its name.
    pub(crate) fn matches(self, name: &str) -> bool {
        let is_type = |name: &str| {
            let start = self.of_type.strip_suffix(name);
            start.is_some_and(|start| start.is_empty() || start.ends_with("::"))
        };
        let before_variant = self.variant.and_then(|it| name.strip_suffix(it)?.strip_suffix("::"));
        is_type(name) || before_variant.is_some_and(is_type)
    }
}

/// The names of one error, kept after the error itself is gone.
#[derive(Clone, Debug)]
pub(crate) struct OwnedName {
    pub(crate) name: Option<String>,
    pub(crate) path: Option<TypePath>,
}

impl OwnedName {
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name) || self.path.is_some_and(|path| path.matches(name))
    }
}

/// A name from `type_name`, up to its generic arguments, which can run to hundreds of characters.
pub(crate) fn without_generics(type_name: &'static str) -> &'static str {
    let name = type_name.trim_start_matches(['<', '&']);
    let name = name.strip_prefix("mut ").unwrap_or(name);
    &name[..name.bytes().position(|byte| byte == b'<' || byte == b' ').unwrap_or(name.len())]
}
