//! Reading the comma-separated options of a helper attribute.

use proc_macro2::{TokenStream, TokenTree};
use syn::{
    Attribute, Ident, LitStr, Path, Token,
    ext::IdentExt,
    parse::{Parse, ParseStream},
};

use crate::errors::{Errors, listed, nearest};

/// Calls `option` with the name of each option in every `#[attribute(..)]`.
pub fn options(
    attrs: &[Attribute],
    attribute: &str,
    errors: &mut Errors,
    mut option: impl FnMut(Ident, ParseStream<'_>, &mut Errors) -> syn::Result<()>,
) {
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(attribute)) {
        let parsed = attr.parse_args_with(|input: ParseStream<'_>| {
            each_option(input, errors, &mut option);
            Ok(())
        });
        errors.take(parsed);
    }
}

/// After a mistake in one option, goes on with the next.
pub fn each_option(
    input: ParseStream<'_>,
    errors: &mut Errors,
    mut option: impl FnMut(Ident, ParseStream<'_>, &mut Errors) -> syn::Result<()>,
) {
    while !input.is_empty() {
        let parsed = Ident::parse_any(input).and_then(|name| option(name, input, errors));
        errors.take(parsed.and_then(|()| {
            if input.is_empty() || input.peek(Token![,]) { Ok(()) } else { Err(input.error("expected `,`")) }
        }));
        skip_option(input);
        let _ = input.parse::<Token![,]>();
    }
}

pub fn skip_option(input: ParseStream<'_>) {
    while !input.peek(Token![,]) && input.parse::<TokenTree>().is_ok() {}
}

/// Parses what is between the parentheses that come next.
pub fn parenthesized<T>(
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<T> {
    let content;
    syn::parenthesized!(content in input);
    let parsed = parse(&content);
    if parsed.is_err() {
        content.parse::<TokenStream>()?;
    }
    parsed
}

/// Parses `= value` into an option that may be given once.
pub fn assign<T: Parse>(slot: &mut Option<T>, name: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
    if input.parse::<Token![=]>().is_err() {
        return Err(syn::Error::new(name.span(), format!("`{name}` takes a value: write `{name} = ..`")));
    }
    store(slot, name, input.parse()?)
}

/// Parses `= path`, or the path in quotes as serde takes it.
pub fn assign_crate(slot: &mut Option<Path>, name: &Ident, input: ParseStream<'_>) -> syn::Result<()> {
    if !input.peek2(LitStr) {
        return assign(slot, name, input);
    }
    input.parse::<Token![=]>()?;
    store(slot, name, input.parse::<LitStr>()?.parse()?)
}

fn store<T>(slot: &mut Option<T>, name: &Ident, value: T) -> syn::Result<()> {
    match slot.replace(value) {
        Some(_) => Err(syn::Error::new(name.span(), format!("`{name}` is given twice: remove one"))),
        None => Ok(()),
    }
}

pub fn unknown<T>(name: &Ident, known: &[&str]) -> syn::Result<T> {
    let message = match nearest(&name.to_string(), known.iter().copied()) {
        Some(meant) => format!("unknown option `{name}`: did you mean `{meant}`?"),
        None => format!("unknown option `{name}`: expected {}", listed(known.iter().copied())),
    };
    Err(syn::Error::new(name.span(), message))
}

pub fn check_index_name(name: &LitStr, errors: &mut Errors) {
    let text = name.value();
    if !(3..=255).contains(&text.len())
        || !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    {
        errors.at(
            name,
            "DynamoDB names an index with 3 to 255 letters, digits, `_`, `.` or `-`, such as \"GSI1\"",
        );
    }
}

pub fn check_not_empty(text: Option<&LitStr>, errors: &mut Errors) {
    if let Some(text) = text.filter(|text| text.value().is_empty()) {
        errors.at(text, "DynamoDB takes no empty name or key: give it some text");
    }
}
