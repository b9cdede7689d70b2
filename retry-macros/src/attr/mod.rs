//! Parses the attribute's arguments.

mod keys;
mod list;
mod setting;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse as _, ParseStream, Parser};
use syn::{Error, Expr, LitStr, Path, Result, Token, bracketed, parse_quote, token};

pub(crate) use keys::{Unit, Value};
pub(crate) use list::{Entry, Matcher, without_modules};
pub(crate) use setting::Setting;

/// The key that marks an attribute which has moved itself below the other macros.
pub(crate) const EXPANDS_LAST: &str = "__expands_last";

/// A key whose value is code that runs with the call.
pub(crate) struct Code {
    pub(crate) key: Span,
    pub(crate) value: Expr,
}

pub(crate) struct Attr {
    pub(crate) settings: Vec<Setting>,
    pub(crate) preset: Option<Code>,
    pub(crate) name: Option<LitStr>,
    pub(crate) do_not_retry: Vec<Entry>,
    pub(crate) retry_only: Option<Vec<Entry>>,
    pub(crate) options: Option<Code>,
    /// With no value, the key is only among `keys`.
    pub(crate) budget: Option<Code>,
    pub(crate) hedge: Option<Code>,
    pub(crate) retry_if: Option<Code>,
    pub(crate) classify: Option<Code>,
    pub(crate) retry_while: Option<Code>,
    pub(crate) on_retry: Option<Code>,
    pub(crate) map_aborted: Option<Code>,
    pub(crate) attempt: Option<Ident>,
    pub(crate) no_clone: Vec<Ident>,
    /// The path of the `method_retry` crate.
    pub(crate) library: Path,
    pub(crate) expands_last: bool,
    /// Every key given, as written.
    pub(crate) keys: Vec<(String, Span)>,
}

impl Default for Attr {
    fn default() -> Self {
        Self {
            settings: Vec::new(),
            preset: None,
            name: None,
            do_not_retry: Vec::new(),
            retry_only: None,
            options: None,
            budget: None,
            hedge: None,
            retry_if: None,
            classify: None,
            retry_while: None,
            on_retry: None,
            map_aborted: None,
            attempt: None,
            no_clone: Vec::new(),
            library: parse_quote!(::method_retry),
            expands_last: false,
            keys: Vec::new(),
        }
    }
}

impl Attr {
    /// Gives every key that could be read, and the first mistake.
    pub(crate) fn parse(arguments: TokenStream) -> (Self, Option<Error>) {
        let mut attr = Self::default();
        let mut mistake = None;
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                if let Err(error) = attr.parse_key(input) {
                    mistake.get_or_insert(error);
                    skip_to_next_key(input)?;
                }
            }
            Ok(())
        };
        let unread = parser.parse2(arguments).err();
        (attr, mistake.or(unread))
    }

    /// Keeps only what the body and the callers need in order to compile.
    pub(crate) fn into_fallback(self) -> Self {
        Self { attempt: self.attempt, library: self.library, ..Self::default() }
    }

    pub(crate) fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|it| it.field.name == name)
    }

    /// The key that lets an async attempt be cut.
    pub(crate) fn timeout(&self) -> Option<&Setting> {
        (self.setting("attempt_timeout")).or_else(|| self.setting("total_timeout"))
    }

    /// The entries of both lists. A pattern's position here is its number at run time.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.do_not_retry.iter().chain(self.retry_only.iter().flatten())
    }

    /// The tokens of each key that runs with the call, and so may read its arguments.
    pub(crate) fn code(&self) -> impl Iterator<Item = &dyn ToTokens> {
        let keys = [
            &self.options,
            &self.budget,
            &self.hedge,
            &self.retry_if,
            &self.classify,
            &self.retry_while,
            &self.on_retry,
            &self.map_aborted,
        ];
        let values = keys.into_iter().flatten().map(|code| &code.value as &dyn ToTokens);
        values.chain(self.entries().map(|entry| &entry.source as &dyn ToTokens))
    }

    pub(crate) fn key(&self, name: &str) -> Option<Span> {
        let (_, span) = self.keys.iter().find(|(key, _)| key == name)?;
        Some(*span)
    }

    fn parse_key(&mut self, input: ParseStream<'_>) -> Result<()> {
        let (key, span) = key(input)?;
        if self.key(&key).is_some() {
            return Err(Error::new(span, format!("`{key}` is given twice: remove one")));
        }
        match &*key {
            EXPANDS_LAST => self.expands_last = true,
            "no_arc" => {}
            "budget" if !input.peek(Token![=]) => {}
            _ if !keys::is_known(&key) => return Err(Error::new(span, keys::unknown(&key))),
            _ if input.parse::<Token![=]>().is_err()
                || input.is_empty()
                || input.peek(Token![,]) =>
            {
                return Err(Error::new(span, format!("`{key}` needs a value: write `{key} = …`")));
            }
            _ => self.parse_value(&key, span, input)?,
        }
        if !input.is_empty() && input.parse::<Token![,]>().is_err() {
            return Err(input.error(format!("expected a `,` after the value of `{key}`")));
        }
        if key != EXPANDS_LAST {
            self.keys.push((key, span));
        }
        Ok(())
    }

    fn parse_value(&mut self, key: &str, span: Span, input: ParseStream<'_>) -> Result<()> {
        let code = || input.parse().map(|value| Some(Code { key: span, value }));
        let expected = |what: &str| {
            let error = input.error(format!("`{key}` takes {what}"));
            move |_| error
        };
        match key {
            "preset" => self.preset = code()?,
            "name" => {
                let error = expected("text in quotes, such as `name = \"shop::charge\"`");
                self.name = Some(selectable(input.parse().map_err(error)?)?);
            }
            "options" => self.options = code()?,
            "budget" => self.budget = code()?,
            "hedge" => self.hedge = code()?,
            "retry_if" => self.retry_if = code()?,
            "classify" => self.classify = code()?,
            "retry_while" => self.retry_while = code()?,
            "on_retry" => self.on_retry = code()?,
            "map_aborted" => self.map_aborted = code()?,
            "do_not_retry" => self.do_not_retry = list(key, input, Entry::parse)?,
            "retry_only" => self.retry_only = Some(list(key, input, Entry::parse)?),
            "no_clone" => self.no_clone = list(key, input, Ident::parse_any)?,
            "attempt" => {
                let error = expected(
                    "the name of a new local: write `attempt = attempt`. \
                                      The limit on attempts is `maximum_attempts`",
                );
                self.attempt = Some(input.parse().map_err(error)?);
            }
            "crate" => {
                let error = expected("a path without quotes, such as `crate = my_retry`");
                self.library = input.call(Path::parse_mod_style).map_err(error)?;
            }
            _ => {
                let setting = Setting::new(key, span, input.parse()?)?;
                if let Some(earlier) = self.setting(setting.field.name) {
                    let earlier = &earlier.key;
                    let message = format!("`{key}` sets the same field as `{earlier}`: remove one");
                    return Err(Error::new(span, message));
                }
                self.settings.push(setting);
            }
        }
        Ok(())
    }
}

/// Reads a key. It may have hyphens, so that a name from a config file gets a suggestion.
fn key(input: ParseStream<'_>) -> Result<(String, Span)> {
    let first = input.call(Ident::parse_any).map_err(|error| {
        Error::new(error.span(), "expected a key, as in `initial_interval_secs = 1`")
    })?;
    let mut key = first.to_string();
    while input.peek(Token![-]) && input.peek2(Ident::peek_any) {
        input.parse::<Token![-]>()?;
        key = format!("{key}-{}", input.call(Ident::parse_any)?);
    }
    Ok((key, first.span()))
}

/// Refuses a name that a selector could not spell.
fn selectable(name: LitStr) -> Result<LitStr> {
    let is_odd = |it: char| it.is_whitespace() || it.is_control() || "*:".contains(it);
    if name.value().split("::").any(|segment| segment.is_empty() || segment.contains(is_odd)) {
        let message = "a name is words joined by `::`, with no space or `*`, as in `shop::charge`";
        return Err(Error::new(name.span(), message));
    }
    Ok(name)
}

fn list<T>(
    key: &str,
    input: ParseStream<'_>,
    item: fn(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    if !input.peek(token::Bracket) {
        return Err(input.error(format!("`{key}` takes a list in brackets: write `{key} = [...]`")));
    }
    let content;
    bracketed!(content in input);
    Ok(content.parse_terminated(item, Token![,])?.into_iter().collect())
}

fn skip_to_next_key(input: ParseStream<'_>) -> Result<()> {
    while !input.is_empty() {
        let at_key =
            input.peek(Token![,]) && input.peek2(Ident::peek_any) && input.peek3(Token![=]);
        input.parse::<TokenTree>()?;
        if at_key {
            break;
        }
    }
    Ok(())
}
