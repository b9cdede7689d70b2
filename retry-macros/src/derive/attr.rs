//! Parses `#[failure(...)]`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, LitStr, Member, Path, Result};

/// Each flag holds the span of its key.
#[derive(Default)]
pub(super) struct Attr {
    pub(super) non_retryable: Option<Span>,
    pub(super) retryable: Option<Span>,
    pub(super) cancelled: Option<Span>,
    pub(super) transparent: Option<Span>,
    pub(super) rename: Option<LitStr>,
    pub(super) retry_after: Option<Member>,
    pub(super) library: Option<Path>,
}

const KEYS: [&str; 7] =
    ["non_retryable", "retryable", "cancelled", "transparent", "rename", "retry_after", "crate"];

impl Attr {
    pub(super) fn parse(attributes: &[Attribute]) -> Result<Self> {
        let mut attr = Self::default();
        let mut seen: Vec<String> = Vec::new();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("failure")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.get_ident().map(ToString::to_string).unwrap_or_default();
                attr.parse_key(&key, &meta)?;
                if let Some(earlier) = seen.iter().find(|earlier| conflict(earlier, &key)) {
                    let message = if *earlier == key {
                        format!("`{key}` is given twice: remove one")
                    } else {
                        format!("`{key}` cannot be combined with `{earlier}`: remove one")
                    };
                    return Err(Error::new_spanned(&meta.path, message));
                }
                seen.push(key);
                Ok(())
            })?;
        }
        Ok(attr)
    }

    fn parse_key(&mut self, key: &str, meta: &ParseNestedMeta<'_>) -> Result<()> {
        let span = Some(meta.path.span());
        let write = |example: &'static str| {
            move |_| Error::new_spanned(&meta.path, format!("write `{example}`"))
        };
        match key {
            "non_retryable" => self.non_retryable = span,
            "retryable" => self.retryable = span,
            "cancelled" => self.cancelled = span,
            "transparent" => self.transparent = span,
            "rename" => {
                let name = meta.value().and_then(syn::parse::ParseBuffer::parse);
                self.rename = Some(name.map_err(write("rename = \"Name\""))?);
            }
            "retry_after" => {
                let field = meta.value().and_then(syn::parse::ParseBuffer::parse);
                self.retry_after = Some(field.map_err(write("retry_after = field"))?);
            }
            "crate" => {
                let path = meta.value().and_then(Path::parse_mod_style);
                self.library = Some(path.map_err(write("crate = path"))?);
            }
            _ => {
                let distance = |known: &&&str| strsim::damerau_levenshtein(key, known);
                let nearest = KEYS.iter().min_by_key(distance).filter(|it| distance(it) <= 3);
                let advice = nearest.map_or_else(
                    || format!("the keys are {}", KEYS.join(", ")),
                    |nearest| format!("write `{nearest}`"),
                );
                return Err(Error::new_spanned(
                    &meta.path,
                    format!("unknown key `{key}`: {advice}"),
                ));
            }
        }
        Ok(())
    }
}

/// A failure that is not retried has no use for a hint, and a transparent one takes everything from
/// its field.
fn conflict(first: &str, second: &str) -> bool {
    let has = |key| first == key || second == key;
    let agree = has("crate")
        || has("rename") && !has("transparent")
        || has("retryable") && has("retry_after");
    first == second || !agree
}
