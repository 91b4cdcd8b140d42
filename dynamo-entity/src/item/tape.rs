//! Items as one flat row of nodes over one buffer of text.
//!
//! Replies and the SDK's typed items both become a tape, so that there is one decoder, and so that
//! an item's Type and keys can be looked at before anything is allocated for it.

use std::hint::select_unpredictable;

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};

use super::{Item, names::ShortName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    Text,
    Number,
    Binary,
    True,
    False,
    Null,
    /// A type that this crate does not know.
    Unknown,
    Map,
    List,
    TextSet,
    NumberSet,
    BinarySet,
}

impl Tag {
    #[inline]
    fn is_container(self) -> bool {
        self as u8 >= Self::Map as u8
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub name: Span,
    pub tag: Tag,
    /// A scalar's bytes. A container has its number of children, then the node that follows it.
    pub content: Span,
}

#[derive(Default)]
pub(crate) struct Tape {
    pub(super) nodes: Vec<Node>,
    pub(super) text: String,
    /// A reply's strings that had escapes. Their spans count on from the end of `text`.
    pub(super) unescaped: String,
    pub(super) blobs: Vec<u8>,
    /// `text` is the JSON that the tape was read from.
    pub(super) is_json: bool,
}

impl Tape {
    pub fn of_item(item: &Item) -> Self {
        let mut tape = Self::with_room_for(item, 1);
        tape.push_item(item);
        tape
    }

    pub fn of_value(value: &AttributeValue) -> Self {
        let mut tape = Self::default();
        tape.push_value(Span::default(), value);
        tape
    }

    /// Guesses the size of `count` items like `item`, to save growing step by step.
    pub(super) fn with_room_for(item: &Item, count: usize) -> Self {
        let nodes = 2 * item.len() * count;
        Self { nodes: Vec::with_capacity(nodes), text: String::with_capacity(24 * nodes), ..Self::default() }
    }

    /// Becomes the tape of `value`, in the memory that it has and that `value` brings.
    pub(super) fn replace_with(&mut self, value: AttributeValue) {
        self.nodes.clear();
        let (tag, text) = match value {
            AttributeValue::S(text) => (Tag::Text, text),
            AttributeValue::N(digits) => (Tag::Number, digits),
            other => {
                self.push_value(Span::default(), &other);
                return;
            }
        };
        self.push(Span::default(), tag, Span { start: 0, end: text.len() as u32 });
        self.text = text;
    }

    #[inline]
    pub fn root(&self) -> Value<'_> {
        self.at(0)
    }

    #[inline]
    pub fn at(&self, position: u32) -> Value<'_> {
        Value { tape: self, position, tag: self.nodes[position as usize].tag }
    }

    pub fn push_item(&mut self, item: &Item) -> u32 {
        self.push_map(Span::default(), item)
    }

    #[inline]
    pub(super) fn push(&mut self, name: Span, tag: Tag, content: Span) -> u32 {
        self.nodes.push(Node { name, tag, content });
        self.nodes.len() as u32 - 1
    }

    /// Ends the container at `position`, once its children are pushed.
    #[inline]
    pub(super) fn close(&mut self, position: u32, children: usize) -> u32 {
        self.nodes[position as usize].content = Span { start: children as u32, end: self.nodes.len() as u32 };
        position
    }

    #[cold]
    fn unescaped_at(&self, span: Span) -> &str {
        &self.unescaped[span.start as usize - self.text.len()..span.end as usize - self.text.len()]
    }

    fn copy_text(&mut self, text: &str) -> Span {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Span { start, end: self.text.len() as u32 }
    }

    fn push_text(&mut self, name: Span, tag: Tag, text: &str) -> u32 {
        let content = self.copy_text(text);
        self.push(name, tag, content)
    }

    fn push_blob(&mut self, name: Span, blob: &Blob) -> u32 {
        let start = self.blobs.len() as u32;
        self.blobs.extend(blob.as_ref());
        self.push(name, Tag::Binary, Span { start, end: self.blobs.len() as u32 })
    }

    fn push_map(&mut self, name: Span, entries: &Item) -> u32 {
        self.push_all(name, Tag::Map, entries.iter(), |tape, (name, value)| {
            let name = tape.copy_text(name);
            tape.push_value(name, value)
        })
    }

    fn push_all<T>(
        &mut self,
        name: Span,
        tag: Tag,
        children: impl ExactSizeIterator<Item = T>,
        push: impl Fn(&mut Self, T) -> u32,
    ) -> u32 {
        let (position, count) = (self.push(name, tag, Span::default()), children.len());
        for child in children {
            push(self, child);
        }
        self.close(position, count)
    }

    fn push_value(&mut self, name: Span, value: &AttributeValue) -> u32 {
        let none = Span::default();
        match value {
            AttributeValue::S(text) => self.push_text(name, Tag::Text, text),
            AttributeValue::N(digits) => self.push_text(name, Tag::Number, digits),
            AttributeValue::B(blob) => self.push_blob(name, blob),
            AttributeValue::Bool(flag) => self.push(name, if *flag { Tag::True } else { Tag::False }, none),
            AttributeValue::Null(_) => self.push(name, Tag::Null, none),
            AttributeValue::M(entries) => self.push_map(name, entries),
            AttributeValue::L(list) => {
                self.push_all(name, Tag::List, list.iter(), |tape, value| tape.push_value(none, value))
            }
            AttributeValue::Ss(set) => self
                .push_all(name, Tag::TextSet, set.iter(), |tape, text| tape.push_text(none, Tag::Text, text)),
            AttributeValue::Ns(set) => self.push_all(name, Tag::NumberSet, set.iter(), |tape, text| {
                tape.push_text(none, Tag::Number, text)
            }),
            AttributeValue::Bs(set) => {
                self.push_all(name, Tag::BinarySet, set.iter(), |tape, blob| tape.push_blob(none, blob))
            }
            _ => self.push(name, Tag::Unknown, none),
        }
    }
}

/// One stored value.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) tape: &'a Tape,
    pub(super) position: u32,
    pub(crate) tag: Tag,
}

impl<'a> Value<'a> {
    #[inline]
    fn node(self) -> &'a Node {
        &self.tape.nodes[self.position as usize]
    }

    #[inline]
    fn slice(self, span: Span) -> &'a str {
        self.tape
            .text
            .get(span.start as usize..span.end as usize)
            .unwrap_or_else(|| self.tape.unescaped_at(span))
    }

    /// Its key in the map that holds it.
    #[inline]
    pub(crate) fn name(self) -> &'a str {
        self.slice(self.node().name)
    }

    #[inline]
    pub(super) fn short_name(self) -> Option<ShortName> {
        let Span { start, end } = self.node().name;
        match self.tape.text.as_bytes().get(start as usize..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => ShortName::starting(*bytes, (end - start) as usize),
            None => ShortName::of(self.name()),
        }
    }

    /// For text and numbers.
    #[inline]
    pub(crate) fn text(self) -> &'a str {
        self.slice(self.node().content)
    }

    /// Whether `text`, a name or text of this tape, stood in JSON with no escapes.
    #[cfg(feature = "admin")]
    #[inline]
    pub(crate) fn needs_no_escapes(self, text: &str) -> bool {
        self.tape.is_json && self.tape.text.as_bytes().as_ptr_range().contains(&text.as_ptr())
    }

    pub(crate) fn bytes(self) -> &'a [u8] {
        let Span { start, end } = self.node().content;
        &self.tape.blobs[start as usize..end as usize]
    }

    #[inline]
    pub(crate) fn as_text(self) -> Option<&'a str> {
        (self.tag == Tag::Text).then(|| self.text())
    }

    #[inline]
    pub(crate) fn as_number(self) -> Option<&'a str> {
        (self.tag == Tag::Number).then(|| self.text())
    }

    #[inline]
    pub(crate) fn children(self) -> Children<'a> {
        let left = if self.tag.is_container() { self.node().content.start } else { 0 };
        Children { tape: self.tape, next: self.position + 1, left }
    }

    pub(crate) fn get(self, name: &str) -> Option<Self> {
        // One branch on the length and the first byte together, which seldom match by chance.
        let (text, first) = (self.tape.text.as_bytes(), name.bytes().next());
        self.children().find(|child| {
            let Span { start, end } = child.node().name;
            let may_start_so =
                text.get(start as usize).is_none_or(|initial| first.is_none_or(|first| first == *initial));
            ((end - start) as usize == name.len()) & may_start_so && child.name() == name
        })
    }

    pub(crate) fn to_item(self) -> Item {
        self.children().map(|child| (child.name().to_owned(), child.to_attribute())).collect()
    }

    pub(crate) fn to_attribute(self) -> AttributeValue {
        let texts = || self.children().map(|child| child.text().to_owned()).collect();
        match self.tag {
            Tag::Text => AttributeValue::S(self.text().to_owned()),
            Tag::Number => AttributeValue::N(self.text().to_owned()),
            Tag::Binary => AttributeValue::B(Blob::new(self.bytes().to_vec())),
            Tag::True | Tag::False => AttributeValue::Bool(self.tag == Tag::True),
            Tag::Null | Tag::Unknown => AttributeValue::Null(true),
            Tag::Map => AttributeValue::M(self.to_item()),
            Tag::List => AttributeValue::L(self.children().map(Self::to_attribute).collect()),
            Tag::TextSet => AttributeValue::Ss(texts()),
            Tag::NumberSet => AttributeValue::Ns(texts()),
            Tag::BinarySet => {
                AttributeValue::Bs(self.children().map(|child| Blob::new(child.bytes().to_vec())).collect())
            }
        }
    }
}

pub(crate) struct Children<'a> {
    tape: &'a Tape,
    next: u32,
    left: u32,
}

impl<'a> Iterator for Children<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        self.left = self.left.checked_sub(1)?;
        let child = self.tape.at(self.next);
        self.next = select_unpredictable(child.tag.is_container(), child.node().content.end, self.next + 1);
        Some(child)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

impl ExactSizeIterator for Children<'_> {}
