//! What events, errors and selectors call the code that is retried.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

use crate::failure::without_generics;

/// The name of an annotated function in `module`, from the `type_name` of the `__Annotated` in its
/// body. A macro cannot see the `impl` block around a method, but that name shows it.
#[must_use]
pub fn function_name(module: &'static str, type_name: &'static str) -> &'static str {
    let function = type_name.strip_suffix("::__Annotated").unwrap_or(module);
    let is_plain = !function.bytes().any(|byte| matches!(byte, b'<' | b'{'));
    if is_plain { function } else { rewritten(module, function) }
}

/// The name of a service, or for a closure that of the function around it.
pub(super) fn name_of_type<T>() -> &'static str {
    let name = without_generics(std::any::type_name::<T>());
    name.find('{').map_or(name, |closure| name[..closure].trim_end_matches(':'))
}

/// The plain path of `function`. It is worked out once, and kept for the life of the process.
fn rewritten(module: &'static str, function: &'static str) -> &'static str {
    static NAMES: RwLock<BTreeMap<(&str, &str), &str>> = RwLock::new(BTreeMap::new());

    let key = (function, module);
    let known = NAMES.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    known.unwrap_or_else(|| {
        let mut names = NAMES.write().unwrap_or_else(PoisonError::into_inner);
        names.entry(key).or_insert_with(|| segments(module, function).join("::").leak())
    })
}

/// The segments of a path from `type_name`, without generics, closures and traits.
fn segments<'a>(module: &'a str, mut path: &'a str) -> Vec<&'a str> {
    let mut plain = Vec::new();
    while !path.is_empty() {
        let (segment, rest) = split_outside_brackets(path, "::").unwrap_or((path, ""));
        if let Some(header) = segment.strip_prefix('<').and_then(|it| it.strip_suffix('>')) {
            plain = owner(module, header);
        } else if !segment.starts_with('{') {
            plain.extend(segment.split('<').next());
        }
        path = rest;
    }
    plain
}

/// The path of the type in `Type as Trait`, `impl Trait for Type` or `impl Type`. A type of another
/// crate is placed in `module`, and one with no name gives way to the trait.
fn owner<'a>(module: &'a str, header: &'a str) -> Vec<&'a str> {
    let (of_type, of_trait) = match header.strip_prefix("impl ") {
        Some(header) => {
            split_outside_brackets(header, " for ").map_or((header, ""), |it| (it.1, it.0))
        }
        None => split_outside_brackets(header, " as ").unwrap_or((header, "")),
    };
    let of_type = of_type.trim_start_matches(['&', '(']).trim_start_matches("mut ");
    let is_tuple = !of_type.starts_with("dyn ") && of_type.ends_with(')');
    let of_type = of_type.trim_start_matches("dyn ").trim_end_matches(')');
    let of_type = split_outside_brackets(of_type, " + ").map_or(of_type, |it| it.0);
    let path = if is_tuple { Vec::new() } else { segments(module, of_type) };
    if path.len() > 1 && path.first().copied() == module.split("::").next() {
        return path;
    }
    let is_name = |it: &&str| it.starts_with(char::is_alphabetic) && !it.contains([' ', '(']);
    let name = path.last().copied().filter(is_name).or_else(|| segments(module, of_trait).pop());
    module.split("::").chain(name).collect()
}

fn split_outside_brackets<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0;
    for (at, letter) in text.char_indices() {
        let (before, rest) = text.split_at(at);
        match letter {
            '<' | '(' | '[' => depth += 1,
            '>' if before.ends_with('-') => {}
            '>' | ')' | ']' => depth -= 1,
            _ if depth == 0 && rest.starts_with(separator) => {
                return Some((before, &rest[separator.len()..]));
            }
            _ => {}
        }
    }
    None
}
