//! The syntax of a key template.

use crate::errors::listed;

const FOLDS: [(&str, &str); 2] = [("lower", "Lower"), ("upper", "Upper")];
const CUTS: [(&str, &str); 6] = [
    ("year", "Year"),
    ("month", "Month"),
    ("date", "Date"),
    ("hour", "Hour"),
    ("s", "Second"),
    ("ms", "Millisecond"),
];

/// The digits of the widest integer.
const MAX_WIDTH: u8 = 39;

#[derive(Debug, PartialEq)]
pub enum Token {
    Literal(String),
    /// A field, then any fields nested in it.
    Part(Vec<String>, Format),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Format {
    pub width: Option<u8>,
    pub reversed: bool,
    /// A variant of the runtime's `Fold`.
    pub fold: Option<&'static str>,
    /// A variant of the runtime's `Cut`.
    pub cut: Option<&'static str>,
    pub raw: bool,
}

impl Format {
    /// Whether the text written with this format decides that written with `other`.
    pub fn determines(self, other: Self) -> bool {
        (self.fold, self.cut) == (None, None) || (self.fold, self.cut) == (other.fold, other.cut)
    }
}

/// `Err` says what is wrong and how to write it.
pub fn parse(mut rest: &str) -> Result<Vec<Token>, String> {
    if rest.is_empty() {
        return Err("a key cannot be empty: give it text, a `<field>`, or both".to_owned());
    }
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let doubled = rest.strip_prefix("<<").or_else(|| rest.strip_prefix(">>"));
        if let (None, Some(opened)) = (doubled, rest.strip_prefix('<')) {
            let unclosed =
                "this template has a `<` with no `>`: write `<field>`, or `<<` for the character itself";
            let (part, after) =
                opened.split_once('>').filter(|(part, _)| !part.contains('<')).ok_or(unclosed)?;
            if matches!(tokens.last(), Some(Token::Part(..))) {
                return Err(format!(
                    "`<{part}>` could not be told from the field before it: put `#` between them"
                ));
            }
            tokens.push(parse_part(part)?);
            rest = after;
            continue;
        }
        if doubled.is_none() && first == '>' {
            return Err(
                "this template has a `>` with no `<`: write `<field>`, or `>>` for the character itself"
                    .to_owned(),
            );
        }
        match tokens.last_mut() {
            Some(Token::Literal(text)) => text.push(first),
            _ => tokens.push(Token::Literal(first.into())),
        }
        rest = doubled.unwrap_or(&rest[first.len_utf8()..]);
    }
    Ok(tokens)
}

/// Refuses literal text that was meant as a field: it would give every item the same key.
pub fn without_lookalikes(tokens: Vec<Token>, is_field: impl Fn(&str) -> bool) -> Result<Vec<Token>, String> {
    let literals =
        tokens.iter().filter_map(|token| if let Token::Literal(text) = token { Some(text) } else { None });
    let mut braced =
        literals.flat_map(|text| text.split('{').skip(1)).filter_map(|rest| Some(rest.split_once('}')?.0));
    match braced.find(|inside| inside.is_empty() || inside.split([':', '.']).next().is_some_and(&is_field)) {
        Some("") => {
            Err("`{}` is constant text here: name the field in angle brackets, as in \"USER#<id>\""
                .to_owned())
        }
        Some(inside) => {
            Err(format!("`{{{inside}}}` is constant text here: write `<{inside}>` for the field"))
        }
        None => match unbracketed(&tokens, is_field) {
            Some(name) => Err(format!(
                "`{name}` is constant text here, not the field: write `<{name}>`; if the text is meant, give the field another name in Rust, with `#[serde(rename)]`"
            )),
            None => Ok(tokens),
        },
    }
}

/// A word of the literal text that is an unused field's name, and no label such as that of `order#<id>`.
fn unbracketed(tokens: &[Token], is_field: impl Fn(&str) -> bool) -> Option<String> {
    let is_used =
        |name: &str| tokens.iter().any(|token| matches!(token, Token::Part(path, _) if path[0] == name));
    tokens.iter().enumerate().find_map(|(position, token)| {
        let Token::Literal(text) = token else { return None };
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let labels = usize::from(position + 1 < tokens.len());
        let mut words = words.filter(|word| !word.is_empty()).rev().skip(labels);
        words.find(|word| is_field(word) && !is_used(word)).map(str::to_owned)
    })
}

/// The fields that a malformed template seems to name, so that its functions keep their arguments.
pub fn salvage(source: &str, is_field: impl Fn(&str) -> bool) -> Vec<Token> {
    let words = source.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let parts =
        words.filter(|word| is_field(word)).map(|word| Token::Part(vec![word.to_owned()], Format::default()));
    parts.flat_map(|part| [part, Token::Literal("#".to_owned())]).collect()
}

fn parse_part(part: &str) -> Result<Token, String> {
    let (path, formats) = part.split_once(':').map_or((part, None), |(path, formats)| (path, Some(formats)));
    let path: Vec<String> =
        path.split('.').map(|name| name.trim().trim_start_matches("r#").to_owned()).collect();
    let is_name = |name: &String| {
        name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && syn::parse::Parser::parse_str(<syn::Ident as syn::ext::IdentExt>::parse_any, name).is_ok()
    };
    if !path.iter().all(is_name) {
        return Err(format!(
            "`<{part}>` does not name a field: write `<field>`, `<outer.inner>` or `<field:format>`"
        ));
    }
    let mut format = Format::default();
    for word in formats.into_iter().flat_map(|formats| formats.split(',')).map(str::trim) {
        let find = |table: &[(&str, &'static str)]| {
            table.iter().find(|(name, _)| *name == word).map(|(_, variant)| *variant)
        };
        let width = word
            .strip_prefix('0')
            .and_then(|digits| digits.parse().ok())
            .filter(|width| (1..=MAX_WIDTH).contains(width));
        let is_repeated = match (word, width, find(&FOLDS), find(&CUTS)) {
            ("desc", ..) => std::mem::replace(&mut format.reversed, true),
            ("raw", ..) => std::mem::replace(&mut format.raw, true),
            (_, Some(width), ..) => format.width.replace(width).is_some(),
            (_, _, Some(fold), _) => format.fold.replace(fold).is_some(),
            (_, _, _, Some(cut)) => format.cut.replace(cut).is_some(),
            _ => {
                if !word.starts_with('0') && word.parse::<u8>().is_ok() {
                    return Err(format!("a width starts with a zero: write `0{word}` in `<{part}>`"));
                }
                let names =
                    ["desc", "raw"].into_iter().chain(FOLDS.iter().chain(&CUTS).map(|(name, _)| *name));
                return Err(format!(
                    "`{word}` in `<{part}>` is not a format: expected a width from `01` to `0{MAX_WIDTH}`, {}",
                    listed(names)
                ));
            }
        };
        if is_repeated {
            return Err(format!("`{word}` in `<{part}>` contradicts the format before it: keep one"));
        }
    }
    Ok(Token::Part(path, format))
}
