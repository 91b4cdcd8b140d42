//! A reply that holds items, read from its JSON without building the SDK's maps.

use std::hint::select_unpredictable;

use jiter::{Jiter, JiterError, Peek};

use super::{Item, Tag, Tape, tape::Span};

/// Twice DynamoDB's own limit, and far from the stack's.
const MAX_DEPTH: u32 = 64;

/// DynamoDB's largest reply holds 16 MB of items. This keeps every offset within `u32`.
const MAX_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(crate) struct Reply {
    pub tape: Tape,
    /// Positions in `tape`.
    pub items: Vec<u32>,
    pub last_key: Option<Item>,
    pub unprocessed: Vec<Item>,
    /// How many items were read, before any filter.
    pub scanned: usize,
    pub units: f64,
}

#[derive(Debug)]
pub(crate) struct Malformed(&'static str);

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the reply is {}", self.0)
    }
}

impl std::error::Error for Malformed {}

impl From<JiterError> for Malformed {
    #[cold]
    fn from(_: JiterError) -> Self {
        Self("cut short, or not DynamoDB's JSON")
    }
}

type Outcome<T = ()> = Result<T, Malformed>;

impl Reply {
    pub fn of_items<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        let mut items = items.into_iter().peekable();
        let count = items.size_hint().0;
        let mut tape = items.peek().map(|first| Tape::with_room_for(first, count)).unwrap_or_default();
        let items: Vec<u32> = items.map(|item| tape.push_item(item)).collect();
        Self { tape, scanned: items.len(), items, ..Self::default() }
    }

    /// Reads a line of a table export, whose one item is under `Item`.
    #[cfg(feature = "admin")]
    pub fn parse(line: Vec<u8>) -> Outcome<Self> {
        Outline::of(&line)?.fill(line)
    }

    /// The item of a reply that has one at most, as its tape's root.
    pub fn into_item(self) -> Option<Tape> {
        (self.items.first() == Some(&0) && self.tape.root().children().len() > 0).then_some(self.tape)
    }
}

/// A parsed reply that lacks only its text, which it takes over from the body once that is free.
pub(crate) struct Outline {
    reply: Reply,
    last_key: Option<u32>,
    unprocessed: Vec<u32>,
}

impl Outline {
    pub fn of(body: &[u8]) -> Outcome<Self> {
        if body.len() > MAX_BYTES {
            return Err(Malformed("larger than any that DynamoDB sends"));
        }
        let mut parser = Parser {
            json: Jiter::new(body),
            texts: Texts { body, unescaped: String::new() },
            reply: Reply::default(),
        };
        parser.reply.tape.nodes.reserve(body.len() / 20);
        let (mut last_key, mut unprocessed) = (None, Vec::new());
        parser.members(|parser, name| match name {
            "Items" => parser.items(),
            "Item" | "Attributes" => parser.item().map(|item| parser.reply.items.push(item)),
            "Responses" => parser.members(|parser, _table| parser.items()),
            "LastEvaluatedKey" => parser.item().map(|key| last_key = Some(key)),
            "UnprocessedKeys" => parser.members(|parser, _table| {
                parser.members(|parser, name| match name {
                    "Keys" => {
                        parser.elements(|parser| parser.item().map(|key| unprocessed.push(key))).map(drop)
                    }
                    _ => Ok(parser.json.next_skip()?),
                })
            }),
            "ScannedCount" => {
                Ok(parser.json.next_float().map(|count| parser.reply.scanned = count as usize)?)
            }
            "ConsumedCapacity" if parser.json.peek()? == Peek::Array => {
                parser.elements(Parser::capacity).map(drop)
            }
            "ConsumedCapacity" => parser.capacity(),
            _ => Ok(parser.json.next_skip()?),
        })?;
        parser.json.finish()?;
        parser.reply.tape.unescaped = parser.texts.unescaped;
        Ok(Self { reply: parser.reply, last_key, unprocessed })
    }

    /// `body` is what it was made [`of`](Self::of).
    pub fn fill(self, body: Vec<u8>) -> Outcome<Reply> {
        let Self { mut reply, last_key, unprocessed } = self;
        reply.tape.text = String::from_utf8(body).map_err(|_| Malformed("not UTF-8"))?;
        reply.tape.is_json = true;
        reply.last_key = last_key.map(|key| reply.tape.at(key).to_item());
        reply.unprocessed = unprocessed.into_iter().map(|key| reply.tape.at(key).to_item()).collect();
        reply.scanned = reply.scanned.max(reply.items.len());
        Ok(reply)
    }
}

/// Places each string: in the body, or else among those that had escapes.
struct Texts<'a> {
    body: &'a [u8],
    unescaped: String,
}

impl Texts<'_> {
    #[inline]
    fn span(&mut self, text: &str) -> Span {
        let mut start = text.as_ptr().addr().wrapping_sub(self.body.as_ptr().addr());
        if start >= self.body.len() {
            start = self.keep(text);
        }
        Span { start: start as u32, end: (start + text.len()) as u32 }
    }

    #[cold]
    fn keep(&mut self, text: &str) -> usize {
        self.unescaped.push_str(text);
        self.body.len() + self.unescaped.len() - text.len()
    }
}

struct Parser<'a> {
    json: Jiter<'a>,
    texts: Texts<'a>,
    reply: Reply,
}

impl Parser<'_> {
    /// Visits the members of an envelope's object, passing over those that are `null`.
    fn members(&mut self, mut visit: impl FnMut(&mut Self, &str) -> Outcome) -> Outcome {
        let mut next = self.json.next_object()?.map(str::to_owned);
        while let Some(name) = next {
            match self.json.peek()? {
                Peek::Null => self.json.known_null()?,
                _ => visit(self, &name)?,
            }
            next = self.json.next_key()?.map(str::to_owned);
        }
        Ok(())
    }

    fn elements(&mut self, mut visit: impl FnMut(&mut Self) -> Outcome) -> Outcome<usize> {
        let (mut count, mut next) = (0, self.json.next_array()?);
        while next.is_some() {
            visit(self)?;
            (count, next) = (count + 1, self.json.array_step()?);
        }
        Ok(count)
    }

    fn capacity(&mut self) -> Outcome {
        self.members(|parser, name| match name {
            "CapacityUnits" => Ok(parser.json.next_float().map(|units| parser.reply.units += units)?),
            _ => Ok(parser.json.next_skip()?),
        })
    }

    fn items(&mut self) -> Outcome {
        self.elements(|parser| parser.item().map(|item| parser.reply.items.push(item))).map(drop)
    }

    fn item(&mut self) -> Outcome<u32> {
        self.map(Span::default(), 0)
    }

    fn map(&mut self, name: Span, depth: u32) -> Outcome<u32> {
        let position = self.reply.tape.push(name, Tag::Map, Span::default());
        let (mut count, mut next) = (0, self.json.next_object()?);
        while let Some(name) = next {
            let name = self.texts.span(name);
            self.value(name, depth + 1)?;
            (count, next) = (count + 1, self.json.next_key()?);
        }
        Ok(self.reply.tape.close(position, count))
    }

    /// Reads one `{"S": ..}` and its like. Text and numbers are most values, and share one branch.
    #[inline(always)]
    fn value(&mut self, name: Span, depth: u32) -> Outcome {
        match *self.json.next_object_bytes()?.ok_or(Malformed("missing a value's type"))? {
            [letter] if (letter == b'S') | (letter == b'N') => {
                self.text(name, select_unpredictable(letter == b'S', Tag::Text, Tag::Number))?
            }
            ref other => {
                let tag = tag_of(other);
                self.other_value(name, tag, depth)?
            }
        }
        match self.json.next_key_bytes()? {
            Some(_) => Err(Malformed("giving a value two types")),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, name: Span, mut tag: Tag, depth: u32) -> Outcome {
        if depth > MAX_DEPTH {
            return Err(Malformed("nested deeper than DynamoDB allows"));
        }
        let none = Span::default();
        match tag {
            Tag::Map => return self.map(name, depth).map(drop),
            Tag::List => return self.list(name, tag, |parser| parser.value(none, depth + 1)),
            Tag::TextSet => return self.list(name, tag, |parser| parser.text(none, Tag::Text)),
            Tag::NumberSet => return self.list(name, tag, |parser| parser.text(none, Tag::Number)),
            Tag::BinarySet => return self.list(name, tag, |parser| parser.blob(none)),
            Tag::Binary => return self.blob(name),
            Tag::True => tag = if self.json.next_bool()? { Tag::True } else { Tag::False },
            _ => self.json.next_skip()?,
        }
        self.reply.tape.push(name, tag, none);
        Ok(())
    }

    #[inline(always)]
    fn text(&mut self, name: Span, tag: Tag) -> Outcome {
        let content = self.texts.span(self.json.next_str()?);
        self.reply.tape.push(name, tag, content);
        Ok(())
    }

    fn blob(&mut self, name: Span) -> Outcome {
        let tape = &mut self.reply.tape;
        let start = tape.blobs.len() as u32;
        (base64_simd::STANDARD.decode_append(self.json.next_str()?, &mut tape.blobs))
            .map_err(|_| Malformed("holding binary that is not base64"))?;
        tape.push(name, Tag::Binary, Span { start, end: tape.blobs.len() as u32 });
        Ok(())
    }

    fn list(&mut self, name: Span, tag: Tag, element: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        let position = self.reply.tape.push(name, tag, Span::default());
        let count = self.elements(element)?;
        self.reply.tape.close(position, count);
        Ok(())
    }
}

/// For a type other than text and number. A boolean is `True` until its value is read.
fn tag_of(type_name: &[u8]) -> Tag {
    match type_name {
        b"M" => Tag::Map,
        b"L" => Tag::List,
        b"B" => Tag::Binary,
        b"SS" => Tag::TextSet,
        b"NS" => Tag::NumberSet,
        b"BS" => Tag::BinarySet,
        b"BOOL" => Tag::True,
        b"NULL" => Tag::Null,
        _ => Tag::Unknown,
    }
}
