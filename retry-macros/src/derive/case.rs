//! Reads the cases of an error type: its variants, or the struct itself.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Fields, Member, Result, Type};

use super::attr::Attr;

pub(super) struct Case<'a> {
    pub(super) ident: &'a Ident,
    pub(super) path: TokenStream,
    pub(super) name: String,
    pub(super) non_retryable: bool,
    pub(super) retryable: bool,
    pub(super) cancelled: bool,
    pub(super) retry_after: Option<(Member, &'a Type)>,
    pub(super) transparent: Option<(Member, &'a Type)>,
    /// The field that holds the error which caused this one.
    pub(super) cause: Option<(Member, &'a Type)>,
}

impl<'a> Case<'a> {
    pub(super) fn all(input: &'a DeriveInput, outer: &Attr) -> Result<Vec<Self>> {
        let variants = match &input.data {
            Data::Struct(it) => {
                return Ok(vec![Self::new(
                    &input.ident,
                    quote!(Self),
                    &input.attrs,
                    &it.fields,
                    outer,
                )?]);
            }
            Data::Enum(it) => &it.variants,
            Data::Union(it) => {
                return Err(Error::new(
                    it.union_token.span,
                    "derive `Failure` for an enum or a struct",
                ));
            }
        };
        let misplaced = (outer.transparent.or(outer.rename.as_ref().map(Spanned::span)))
            .or(outer.retry_after.as_ref().map(Spanned::span));
        if let Some(span) = misplaced {
            return Err(Error::new(span, "this describes one variant: move it there"));
        }
        let cases = variants.iter().map(|variant| {
            let (attr, ident) = (Attr::parse(&variant.attrs)?, &variant.ident);
            if let Some(path) = &attr.library {
                return Err(Error::new_spanned(path, "`crate` goes on the enum: move it there"));
            }
            let mut case =
                Self::new(ident, quote!(Self::#ident), &variant.attrs, &variant.fields, &attr)?;
            if !case.retryable {
                case.non_retryable |= outer.non_retryable.is_some();
                case.cancelled |= outer.cancelled.is_some();
                case.retryable = outer.retryable.is_some();
            }
            Ok(case)
        });
        cases.collect()
    }

    fn new(
        ident: &'a Ident,
        path: TokenStream,
        attributes: &[Attribute],
        fields: &'a Fields,
        attr: &Attr,
    ) -> Result<Self> {
        let mut on_fields = fields.iter().flat_map(|field| &field.attrs);
        if let Some(attribute) = on_fields.find(|it| it.path().is_ident("failure")) {
            let message = format!("`#[failure]` does not go on a field: move it to `{ident}`");
            return Err(Error::new_spanned(attribute, message));
        }
        let mut members = fields.members().zip(fields.iter().map(|field| &field.ty));
        let transparent = attr.transparent.map(|key| {
            let message = "`transparent` needs exactly one field, the failure that it forwards to";
            members.next().filter(|_| fields.len() == 1).ok_or(Error::new(key, message))
        });
        let transparent = transparent.transpose()?;
        let retry_after = attr.retry_after.as_ref().map(|wanted| {
            let message = format!("`{ident}` has no such field: name the one that holds the wait");
            members.find(|(member, _)| member == wanted).ok_or(Error::new_spanned(wanted, message))
        });
        Ok(Self {
            ident,
            path,
            name: (attr.rename.as_ref())
                .map_or_else(|| ident.unraw().to_string(), syn::LitStr::value),
            non_retryable: attr.non_retryable.is_some(),
            retryable: attr.retryable.is_some(),
            cancelled: attr.cancelled.is_some(),
            retry_after: retry_after.transpose()?,
            transparent,
            cause: cause(attributes, fields),
        })
    }
}

/// Finds the cause as thiserror does.
fn cause<'a>(attributes: &[Attribute], fields: &'a Fields) -> Option<(Member, &'a Type)> {
    let is_transparent = |it: &Attribute| {
        it.path().is_ident("error") && it.parse_args::<Ident>().is_ok_and(|it| it == "transparent")
    };
    let is_marked = |it: &Attribute| it.path().is_ident("source") || it.path().is_ident("from");
    let all = || fields.members().zip(fields);
    let (member, field) = (all().find(|(_, field)| field.attrs.iter().any(is_marked)))
        .or_else(|| all().find(|(_, field)| field.ident.as_ref().is_some_and(|it| it == "source")))
        .or_else(|| all().find(|_| attributes.iter().any(is_transparent)))?;
    Some((member, &field.ty))
}
