//! The `#[serde(..)]` options that decide how a field is stored. Serde itself reports any misuse.

use syn::{Attribute, ExprPath, Ident, LitStr, Token, ext::IdentExt, parse::ParseStream};

use crate::{
    attrs::{each_option, options, parenthesized, skip_option},
    errors::Errors,
};

#[derive(Default)]
pub struct Serde {
    rename: Option<LitStr>,
    rename_all: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub serialize_with: Option<ExprPath>,
    pub deserialize_with: Option<ExprPath>,
    pub skip_if: Option<ExprPath>,
    pub skip_serializing: bool,
    pub skip_deserializing: bool,
    pub flatten: bool,
    /// A bare `default`.
    pub default: bool,
    /// A `default`, bare or with a function.
    pub has_default: bool,
    /// An option by which the type is not stored as its own fields.
    pub reshaped_by: Option<Ident>,
}

impl Serde {
    pub fn of(attrs: &[Attribute], errors: &mut Errors) -> Self {
        let mut serde = Self::default();
        options(attrs, "serde", &mut Errors::default(), |name, input, _| {
            let text = || input.parse::<Token![=]>().and_then(|_| input.parse::<LitStr>());
            match name.to_string().as_str() {
                "rename" => serde.rename = both_ways(&name, input, errors)?,
                "rename_all" => serde.rename_all = both_ways(&name, input, errors)?,
                "alias" => serde.aliases.push(text()?),
                "with" => {
                    let module = text()?;
                    let function = |name| {
                        LitStr::new(&format!("{}::{name}", module.value()), module.span()).parse().map(Some)
                    };
                    (serde.serialize_with, serde.deserialize_with) =
                        (function("serialize")?, function("deserialize")?);
                }
                "serialize_with" => serde.serialize_with = Some(text()?.parse()?),
                "deserialize_with" => serde.deserialize_with = Some(text()?.parse()?),
                "skip_serializing_if" => serde.skip_if = Some(text()?.parse()?),
                "skip" => (serde.skip_serializing, serde.skip_deserializing) = (true, true),
                "skip_serializing" => serde.skip_serializing = true,
                "skip_deserializing" => serde.skip_deserializing = true,
                "flatten" => serde.flatten = true,
                "default" => (serde.default, serde.has_default) = (!input.peek(Token![=]), true),
                "transparent" | "into" | "tag" | "remote" => serde.reshaped_by = Some(name),
                _ => {}
            }
            skip_option(input);
            Ok(())
        });
        serde
    }

    pub fn is_custom(&self) -> bool {
        self.serialize_with.is_some() || self.deserialize_with.is_some()
    }

    /// The stored name of a field of the struct that has the options `container`.
    pub fn field_name(&self, field: &Ident, container: &Self) -> String {
        let snake = field.unraw().to_string();
        let pascal =
            || snake.split('_').map(|word| first_changed(word, char::to_ascii_uppercase)).collect::<String>();
        self.name(container, &snake, |rule| match rule {
            "lowercase" | "snake_case" => snake.clone(),
            "UPPERCASE" => snake.to_ascii_uppercase(),
            _ => recased(rule, &snake, &pascal()),
        })
    }

    pub fn variant_name(&self, variant: &Ident, container: &Self) -> String {
        let pascal = variant.unraw().to_string();
        let words = pascal.char_indices().flat_map(|(at, letter)| {
            (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain([letter])
        });
        let snake = words.collect::<String>().to_ascii_lowercase();
        self.name(container, &pascal, |rule| match rule {
            "lowercase" => pascal.to_ascii_lowercase(),
            "UPPERCASE" => pascal.to_ascii_uppercase(),
            _ => recased(rule, &snake, &pascal),
        })
    }

    fn name(&self, container: &Self, own: &str, by_rule: impl Fn(&str) -> String) -> String {
        let ruled = || container.rename_all.as_ref().map(|rule| by_rule(&rule.value()));
        self.rename.as_ref().map(LitStr::value).or_else(ruled).unwrap_or_else(|| own.to_owned())
    }
}

/// Serde's own rules, which split words otherwise than `heck` does around digits and acronyms.
fn recased(rule: &str, snake: &str, pascal: &str) -> String {
    match rule {
        "PascalCase" => pascal.to_owned(),
        "camelCase" => first_changed(pascal, char::to_ascii_lowercase),
        "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
        _ => snake.to_owned(),
    }
}

fn first_changed(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| change(&first)).into_iter().chain(letters).collect()
}

/// `= "name"`, or `(serialize = "name", deserialize = "name")`.
fn both_ways(option: &Ident, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Option<LitStr>> {
    if input.parse::<Token![=]>().is_ok() {
        return input.parse().map(Some);
    }
    let mut names: Vec<LitStr> = Vec::new();
    parenthesized(input, |content| {
        each_option(content, &mut Errors::default(), |_, input, _| {
            input.parse::<Token![=]>().and_then(|_| input.parse()).map(|name| names.push(name))
        });
        Ok(())
    })?;
    if !matches!(&names[..], [written, read] if written.value() == read.value()) {
        errors.at(
            option,
            format!("what is stored must read back under the same name: write `{option} = \"..\"`"),
        );
    }
    Ok(names.pop())
}
