//! A key that sets a field of the policy. Whether its value is allowed is the core's to say; the
//! checks here only catch a value of the wrong kind, for which rustc's message would be obscure.

use proc_macro2::Span;
use syn::{Error, Expr, ExprLit, ExprUnary, Lit, Result, UnOp};

use super::keys::{Field, Unit, Value, find_field};

pub(crate) struct Setting {
    pub(crate) key: String,
    pub(crate) span: Span,
    pub(crate) field: &'static Field,
    pub(crate) unit: Unit,
    pub(crate) value: Expr,
}

impl Setting {
    pub(super) fn new(key: &str, span: Span, mut value: Expr) -> Result<Self> {
        let (field, unit) = find_field(key).ok_or_else(|| Error::new(span, "unknown key"))?;
        // A `macro_rules!` fragment arrives in an invisible group.
        while let Expr::Group(group) = value {
            value = *group.expr;
        }
        let setting = Self { key: key.to_owned(), span, field, unit, value };
        match setting.advice() {
            Some(advice) => Err(Error::new_spanned(&setting.value, advice)),
            None => Ok(setting),
        }
    }

    fn advice(&self) -> Option<String> {
        let (key, name) = (&self.key, self.field.name);
        let (literal, negative) = match &self.value {
            Expr::Lit(ExprLit { lit, .. }) => (Some(lit), false),
            Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => match &**expr {
                Expr::Lit(ExprLit { lit, .. }) => (Some(lit), true),
                _ => (None, false),
            },
            _ => (None, false),
        };
        let is_number = literal.map(|literal| {
            matches!(literal, Lit::Int(_) | Lit::Float(_))
                && (literal.suffix().is_empty() || literal.suffix().starts_with(['u', 'i', 'f']))
        });
        let is_duration = constructs_duration(&self.value);
        Some(match (self.field.value, self.unit) {
            (Value::Duration, Unit::Plain) if literal.is_some() => format!(
                "`{key}` takes a `Duration`: for a plain number, write `{key}_secs` or `{key}_ms`"
            ),
            (Value::Duration, Unit::Seconds | Unit::Millis) if is_duration => {
                format!("`{key}` takes a number: for a `Duration`, write `{name}`")
            }
            (Value::Duration, _) if negative => format!("`{key}` must not be negative"),
            (Value::Duration | Value::Factor, _) if is_number == Some(false) => {
                format!("`{key}` takes a plain number, without quotes or a unit")
            }
            (Value::Count, _)
                if negative || literal.is_some_and(|it| !matches!(it, Lit::Int(_))) =>
            {
                format!("`{key}` takes a whole number from 1: leave it out for no limit")
            }
            (Value::Jitter, _) if literal.is_some() => {
                format!("`{key}` takes `Jitter::Full`, `Jitter::Equal` or `Jitter::None`")
            }
            _ => return None,
        })
    }
}

/// Whether this is a call such as `Duration::from_secs(1)`.
fn constructs_duration(value: &Expr) -> bool {
    let Expr::Call(call) = value else { return false };
    let Expr::Path(function) = &*call.func else { return false };
    let mut names = function.path.segments.iter().rev().map(|it| it.ident.to_string());
    names.next().is_some_and(|name| name == "new" || name.starts_with("from_"))
        && names.next().is_some_and(|name| name == "Duration")
}
