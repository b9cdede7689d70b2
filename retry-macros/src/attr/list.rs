//! The entries of `do_not_retry` and `retry_only`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, LitStr, Pat, Result, Token, Type, parse_quote_spanned};

pub(crate) struct Entry {
    /// The entry as it was written.
    pub(crate) source: TokenStream,
    pub(crate) matcher: Matcher,
}

pub(crate) enum Matcher {
    /// A failure type.
    Name(LitStr),
    /// `type ParseIntError`.
    Type(Box<Type>),
    Pattern(Box<Pattern>),
}

pub(crate) struct Pattern {
    /// With each bare variant widened to match whatever its shape.
    pub(crate) pat: Pat,
    pub(crate) guard: Option<Expr>,
    /// Bare names that must be constants. Unresolved, they would bind and match everything.
    pub(crate) constants: Vec<Ident>,
    /// The variant that the pattern matches whole, with its type if that is written: `ApiError::Gone`.
    pub(crate) variant: Option<String>,
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(LitStr) {
            let name: LitStr = input.parse()?;
            if !input.is_empty() && !input.peek(Token![,]) {
                return Err(input.error("a name stands alone: separate entries with `,`"));
            }
            let source = name.to_token_stream();
            return Ok(Self { source, matcher: Matcher::Name(name) });
        }
        if let Some(keyword) = input.parse::<Option<Token![type]>>()? {
            let ty: Box<Type> = input.parse()?;
            let source = quote!(#keyword #ty);
            return Ok(Self { source, matcher: Matcher::Type(ty) });
        }
        let pat = Pat::parse_multi_with_leading_vert(input)?;
        let keyword: Option<Token![if]> = input.parse()?;
        let guard: Option<Expr> = keyword.map(|_| input.parse()).transpose()?;
        let source = quote!(#pat #keyword #guard);
        let matcher = Matcher::Pattern(Box::new(Pattern::new(pat, guard)?));
        Ok(Self { source, matcher })
    }
}

impl Pattern {
    fn new(mut pat: Pat, guard: Option<Expr>) -> Result<Self> {
        if guard.is_none() {
            refuse_catch_all(&pat)?;
        }
        let mut constants = Vec::new();
        widen(&mut pat, &mut constants);
        let (path, whole) = match &pat {
            Pat::Struct(it) => (Some(&it.path), it.fields.iter().all(|it| is_wild(&it.pat))),
            Pat::TupleStruct(it) => (Some(&it.path), it.elems.iter().all(is_wild)),
            _ => (None, false),
        };
        let variant = path.filter(|_| whole && guard.is_none()).map(|path| {
            let names: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
            without_modules(&names.join("::")).trim_start_matches("Self::").to_owned()
        });
        Ok(Self { pat, guard, constants, variant })
    }

    /// The least of the pattern that still shows its type: a path without its fields, or a constant.
    pub(crate) fn head(&self) -> Option<Pat> {
        head(&self.pat)
    }

    /// Whether the pattern, or one of its alternatives, is a constant.
    pub(crate) fn starts_with_constant(&self) -> bool {
        let is_constant = |pat: &Pat| match pat {
            Pat::Ident(it) => is_constant(&it.ident),
            Pat::Path(_) => true,
            _ => false,
        };
        match &self.pat {
            Pat::Or(or) => or.cases.iter().any(is_constant),
            other => is_constant(other),
        }
    }

    /// Whether the pattern binds the error itself, as in `error if error.is_fatal()`.
    pub(crate) fn binds_whole(&self) -> bool {
        match &self.pat {
            Pat::Ident(binding) => binding.subpat.is_none() && self.constants.is_empty(),
            other => is_wild(other),
        }
    }
}

/// A path from its first capitalised segment on, or else whole.
pub(crate) fn without_modules(path: &str) -> &str {
    let starts = std::iter::once(0).chain(path.match_indices("::").map(|(at, _)| at + 2));
    let mut tails = starts.map(|start| &path[start..]);
    tails.find(|tail| tail.starts_with(char::is_uppercase)).unwrap_or(path)
}

fn head(pat: &Pat) -> Option<Pat> {
    let (qself, path) = match pat {
        Pat::Struct(it) => (&it.qself, &it.path),
        Pat::TupleStruct(it) => (&it.qself, &it.path),
        Pat::Or(it) => return it.cases.iter().find_map(head),
        Pat::Paren(it) => return head(&it.pat),
        Pat::Reference(it) => return head(&it.pat),
        Pat::Ident(it) if is_constant(&it.ident) => return Some(pat.clone()),
        Pat::Ident(it) => return head(&it.subpat.as_ref()?.1),
        Pat::Path(_) => return Some(pat.clone()),
        _ => return None,
    };
    qself.is_none().then(|| parse_quote_spanned!(path.span()=> #path { .. }))
}

fn refuse_catch_all(pat: &Pat) -> Result<()> {
    let message = match pat {
        Pat::Or(or) => return or.cases.iter().try_for_each(refuse_catch_all),
        Pat::Paren(inner) => return refuse_catch_all(&inner.pat),
        Pat::Wild(_) | Pat::Rest(_) => {
            "this would match every error: list the ones that you mean, or for no retries write \
             `maximum_attempts = 1`"
                .to_owned()
        }
        Pat::Ident(it) if it.subpat.is_none() && !is_capitalized(&it.ident) => format!(
            "`{0}` would bind, and so match every error: write a variant such as \
             `MyError::NotFound`, or add a guard, as in `{0} if …`",
            it.ident
        ),
        _ => return Ok(()),
    };
    Err(Error::new_spanned(pat, message))
}

/// Turns each variant without fields into `Variant { .. }`, which matches any shape and can never
/// be a binding.
fn widen(pat: &mut Pat, constants: &mut Vec<Ident>) {
    let mut each = |pat: &mut Pat| widen(pat, constants);
    let name = match pat {
        Pat::Or(it) => return it.cases.iter_mut().for_each(each),
        Pat::Tuple(it) => return it.elems.iter_mut().for_each(each),
        Pat::TupleStruct(it) => return it.elems.iter_mut().for_each(each),
        Pat::Slice(it) => return it.elems.iter_mut().for_each(each),
        Pat::Struct(it) => {
            let written_out = it.fields.iter_mut().filter(|it| it.colon_token.is_some());
            return written_out.for_each(|it| each(&mut it.pat));
        }
        Pat::Paren(it) => return each(&mut it.pat),
        Pat::Reference(it) => return each(&mut it.pat),
        Pat::Ident(it) => match &mut it.subpat {
            Some((_, inner)) => return each(inner),
            None if is_constant(&it.ident) => return constants.push(it.ident.clone()),
            None => Some(&it.ident),
        },
        Pat::Path(it) if it.qself.is_none() => it.path.segments.last().map(|last| &last.ident),
        _ => None,
    };
    if let Some(name) = name.filter(|name| is_capitalized(name) && !is_constant(name)) {
        let span = name.span();
        *pat = parse_quote_spanned!(span=> #pat { .. });
    }
}

fn is_wild(pat: &Pat) -> bool {
    matches!(pat, Pat::Wild(_) | Pat::Rest(_))
}

fn is_capitalized(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

fn is_constant(name: &Ident) -> bool {
    let text = name.to_string();
    is_capitalized(name) && text.len() > 1 && !text.contains(char::is_lowercase)
}
