//! `#[entity(..)]` as it is written.

use syn::{
    Attribute, DeriveInput, Expr, Ident, Lit, LitInt, LitStr, Path, Token, Type,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
};

use crate::{
    attrs::{assign, assign_crate, each_option, options, parenthesized, unknown},
    errors::Errors,
};

#[derive(Default)]
pub struct EntityAttrs {
    pub primary: KeyAttrs,
    pub type_name: Option<LitStr>,
    pub raw: bool,
    pub shares_key: bool,
    pub constants: Vec<(LitStr, Lit)>,
    pub indexes: Vec<IndexAttrs>,
    pub collections: Vec<CollectionAttrs>,
    pub uniques: Vec<UniqueAttrs>,
    pub renames: Renames,
    pub krate: Option<Path>,
}

#[derive(Default)]
pub struct KeyAttrs {
    pub partition: Option<KeySpec>,
    pub sort: Option<KeySpec>,
    pub shards: Option<LitInt>,
    /// An option beside these could not be read, and may have been one that now seems to be missing.
    pub garbled: bool,
}

pub enum KeySpec {
    Template(LitStr),
    /// Each with any `as` type. `table_pk`, `table_sk` and `table_type` are among these.
    Fields(Vec<(Ident, Option<Ident>)>),
}

pub struct IndexAttrs {
    pub name: Ident,
    pub on: Option<LitStr>,
    pub keys: KeyAttrs,
    pub local: bool,
    pub when: Vec<(Ident, Expr)>,
    pub projection: Option<Type>,
}

pub struct CollectionAttrs {
    pub keyword: Ident,
    pub name: Option<Ident>,
    pub on: Option<LitStr>,
    pub enum_name: Option<Ident>,
    pub members: Vec<(Ident, Path)>,
}

pub struct UniqueAttrs {
    pub name: Ident,
    pub key: Option<LitStr>,
    pub sort: Option<LitStr>,
    pub type_name: Option<LitStr>,
    pub ownerless: bool,
}

#[derive(Default)]
pub struct Renames {
    pub key: Option<Ident>,
    pub key_fields: Option<Ident>,
    pub query: Option<Ident>,
    pub collection: Option<Ident>,
}

impl EntityAttrs {
    pub fn parse(input: &DeriveInput, errors: &mut Errors) -> Self {
        const KNOWN: &[&str] = &[
            "pk",
            "sk",
            "shards",
            "type",
            "index",
            "collection",
            "unique",
            "constant",
            "raw",
            "shares_key",
            "rename",
            "crate",
        ];
        let mut attrs = Self::default();
        let before = errors.count();
        options(&input.attrs, "entity", errors, |name, input, errors| {
            match name.to_string().as_str() {
                "type" => assign(&mut attrs.type_name, &name, input)?,
                "crate" => assign_crate(&mut attrs.krate, &name, input)?,
                "raw" => attrs.raw = true,
                "shares_key" => attrs.shares_key = true,
                "constant" => attrs.constants.extend(parenthesized(input, pairs)?),
                "index" => {
                    attrs.indexes.push(parenthesized(input, |content| IndexAttrs::parse(content, errors))?)
                }
                "unique" => {
                    attrs.uniques.push(parenthesized(input, |content| UniqueAttrs::parse(content, errors))?)
                }
                "collection" => attrs
                    .collections
                    .push(parenthesized(input, |content| Ok(CollectionAttrs::parse(name, content, errors)))?),
                "rename" => parenthesized(input, |content| {
                    attrs.renames.parse(content, errors);
                    Ok(())
                })?,
                _ => attrs.primary.parse(&name, input, KNOWN)?,
            }
            Ok(())
        });
        attrs.primary.garbled = errors.count() > before;
        attrs
    }
}

/// `left = right, ..`
fn pairs<L: Parse, R: Parse>(input: ParseStream<'_>) -> syn::Result<Punctuated<(L, R), Token![,]>> {
    Punctuated::parse_terminated_with(input, |input| {
        let left = input.parse()?;
        if input.peek(Token![==]) || input.parse::<Option<Token![=]>>()?.is_none() {
            return Err(input.error("expected `name = value`: `when` and `constant` take only such pairs, so keep any other condition in a `bool` field"));
        }
        Ok((left, input.parse()?))
    })
}

/// The name that an `index` or a `unique` starts with.
fn leading_name(input: ParseStream<'_>, example: &str) -> syn::Result<Ident> {
    if !input.peek(Ident) || input.peek2(Token![=]) {
        return Err(input.error(format!("start with a name for its function: `{example}`")));
    }
    let name = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(name)
}

impl KeyAttrs {
    fn parse(&mut self, name: &Ident, input: ParseStream<'_>, known: &[&str]) -> syn::Result<()> {
        match name.to_string().as_str() {
            "pk" => assign(&mut self.partition, name, input),
            "sk" => assign(&mut self.sort, name, input),
            "shards" => assign(&mut self.shards, name, input),
            _ => unknown(name, known),
        }
    }
}

impl Parse for KeySpec {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        fn field(input: ParseStream<'_>) -> syn::Result<(Ident, Option<Ident>)> {
            Ok((input.parse()?, input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?))
        }
        if input.peek(LitStr) {
            input.parse().map(Self::Template)
        } else if input.peek(Ident) {
            Ok(Self::Fields(vec![field(input)?]))
        } else if input.peek(syn::token::Paren) {
            let fields = parenthesized(input, |content| {
                Punctuated::<_, Token![,]>::parse_separated_nonempty_with(content, field)
            })?;
            Ok(Self::Fields(fields.into_iter().collect()))
        } else {
            Err(input.error("expected a template such as \"USER#<id>\", or the name of a field"))
        }
    }
}

impl IndexAttrs {
    fn parse(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Self> {
        let name = leading_name(input, "index(by_email, on = \"GSI1\", pk = \"EMAIL#<email>\")")?;
        let mut index = Self {
            name,
            on: None,
            keys: KeyAttrs::default(),
            local: false,
            when: Vec::new(),
            projection: None,
        };
        let before = errors.count();
        each_option(input, errors, |name, input, _| {
            match name.to_string().as_str() {
                "on" => assign(&mut index.on, &name, input)?,
                "projection" => assign(&mut index.projection, &name, input)?,
                "local" => index.local = true,
                "when" => index.when.extend(parenthesized(input, pairs)?),
                _ => index.keys.parse(
                    &name,
                    input,
                    &["on", "pk", "sk", "shards", "when", "projection", "local"],
                )?,
            }
            Ok(())
        });
        index.keys.garbled = errors.count() > before;
        Ok(index)
    }
}

impl UniqueAttrs {
    fn parse(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Self> {
        let name = leading_name(input, "unique(with_email, key = \"EMAIL#<email:lower>\")")?;
        let mut unique = Self { name, key: None, sort: None, type_name: None, ownerless: false };
        let before = errors.count();
        each_option(input, errors, |name, input, _| match name.to_string().as_str() {
            "key" => assign(&mut unique.key, &name, input),
            "sk" => assign(&mut unique.sort, &name, input),
            "type" => assign(&mut unique.type_name, &name, input),
            "ownerless" => {
                unique.ownerless = true;
                Ok(())
            }
            _ => unknown(&name, &["key", "sk", "type", "ownerless"]),
        });
        if unique.key.is_none() && errors.count() == before {
            errors.at(&unique.name, "say what must be unique: add `key = \"EMAIL#<email:lower>\"`");
        }
        Ok(unique)
    }
}

impl CollectionAttrs {
    fn parse(keyword: Ident, input: ParseStream<'_>, errors: &mut Errors) -> Self {
        let mut collection = Self { keyword, name: None, on: None, enum_name: None, members: Vec::new() };
        each_option(input, errors, |name, input, _| {
            if input.parse::<Option<Token![:]>>()?.is_some() {
                collection.members.push((name, input.parse()?));
            } else if name == "on" {
                assign(&mut collection.on, &name, input)?;
            } else if name == "enum" {
                assign(&mut collection.enum_name, &name, input)?;
            } else if input.peek(Token![=]) || collection.name.is_some() || !collection.members.is_empty() {
                return Err(syn::Error::new(
                    name.span(),
                    "expected a member such as `orders: Order`, `on = \"GSI1\"` or `enum = Name`",
                ));
            } else {
                collection.name = Some(name);
            }
            Ok(())
        });
        collection
    }
}

impl Renames {
    fn parse(&mut self, input: ParseStream<'_>, errors: &mut Errors) {
        each_option(input, errors, |name, input, _| match name.to_string().as_str() {
            "key" => assign(&mut self.key, &name, input),
            "key_fields" => assign(&mut self.key_fields, &name, input),
            "query" => assign(&mut self.query, &name, input),
            "collection" => assign(&mut self.collection, &name, input),
            _ => unknown(&name, &["key", "key_fields", "query", "collection"]),
        });
    }
}

/// The options of `#[entity(..)]` on a field.
pub fn field_marks(attrs: &[Attribute], errors: &mut Errors) -> Vec<Ident> {
    const KNOWN: &[&str] = &["version", "expires", "created", "updated", "key_only"];
    let mut marks = Vec::new();
    options(attrs, "entity", errors, |name, _, _| {
        if name == "unique" {
            let fix = "`unique` goes on the struct: write `#[entity(unique(with_email, key = \"EMAIL#<email>\"))]` there";
            return Err(syn::Error::new(name.span(), fix));
        }
        if !KNOWN.iter().any(|known| name == known) {
            return unknown(&name, KNOWN);
        }
        marks.push(name);
        Ok(())
    });
    marks
}
