//! The syntax tree.

use std::{fmt, ops::Range};

/// A value as written in a file.
#[derive(Debug, Clone)]
pub struct Node {
    pub(crate) kind: Kind,
    /// The line and column of its first character, both counted from 1.
    pub(crate) position: (usize, usize),
    /// The bytes that it takes up in the decoded text.
    pub(crate) span: Range<usize>,
    /// The same, with any `Some(...)` around it.
    pub(crate) extent: Range<usize>,
    /// Whether its brackets are also those of the name before it, as in `Box(1, 2, 3)`.
    pub(crate) shares_brackets: bool,
}

/// The contents of a [`Node`].
#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Number(f64),
    Bool(bool),
    Text(String),
    /// `[a, b]`.
    List(Vec<Node>),
    /// `(a, b)`.
    Tuple(Vec<Node>),
    /// `(name: a, other: b)`, or `()`.
    Fields(Vec<Entry>),
    /// `{key: a, other: b}`.
    Map(Vec<(Node, Node)>),
    /// `Name` or `Name(...)`. A single value in the brackets is not wrapped in a tuple.
    Named(String, Option<Box<Node>>),
}

/// A `name: value` pair.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    /// The line and column of the name.
    pub position: (usize, usize),
    /// The byte offset of the name.
    pub start: usize,
    pub value: Node,
}

impl Node {
    pub(crate) fn new(kind: Kind, position: (usize, usize), span: Range<usize>) -> Self {
        Self { kind, position, extent: span.clone(), span, shares_brackets: false }
    }

    pub(crate) fn as_number(&self) -> Option<f32> {
        match self.kind {
            Kind::Number(number) => Some(number as f32),
            _ => None,
        }
    }

    pub(crate) fn is_none(&self) -> bool {
        matches!(&self.kind, Kind::Named(name, None) if name == "None")
    }

    pub(crate) fn is_named(&self) -> bool {
        matches!(self.kind, Kind::Named(..))
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Node> {
        let Kind::Fields(entries) = &self.kind else { return None };
        entries.iter().find(|entry| entry.name == name).map(|entry| &entry.value)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Number(number) => write!(f, "{number}"),
            Kind::Bool(value) => write!(f, "`{value}`"),
            Kind::Text(text) => write!(f, "{text:?}"),
            Kind::List(_) => f.write_str("a list"),
            Kind::Tuple(items) => write!(f, "{} values in round brackets", items.len()),
            Kind::Fields(_) => f.write_str("named fields"),
            Kind::Map(_) => f.write_str("curly brackets"),
            Kind::Named(name, _) => write!(f, "`{name}`"),
        }
    }
}
