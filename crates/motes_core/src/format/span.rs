//! Where each part of an effect stands in its file's text.

use std::ops::Range;

use super::parser::{Kind, Node};

/// The place of one part of an effect. Ranges and offsets are in bytes of the decoded text.
#[derive(Debug, Clone)]
pub struct Span {
    /// The line and column of the value, both counted from 1.
    pub position: (usize, usize),
    /// The value's text.
    pub value: Range<usize>,
    /// What can be added between the value's brackets, if anything can.
    pub brackets: Option<Brackets>,
    /// Whether its brackets are also those of the name before it, as in `Box(1, 2, 3)`.
    pub shares_brackets: bool,
    /// Where the field, list item or map entry starts, with its name. `None` if the value cannot be
    /// removed on its own, as with one number of a vector.
    pub entry_start: Option<usize>,
    /// Where it ends. That is after the value if something encloses it, as in `Some(5)`.
    pub entry_end: usize,
    /// The key's text, if it is the value of a map entry.
    pub key: Option<Range<usize>>,
}

/// What a pair of brackets holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Brackets {
    /// Named fields.
    Fields,
    /// The items of a list, or the entries of a map.
    Items,
}

impl Span {
    pub(crate) fn of(node: &Node) -> Self {
        let brackets = match node.kind {
            Kind::Fields(_) => Some(Brackets::Fields),
            Kind::List(_) | Kind::Map(_) => Some(Brackets::Items),
            _ => None,
        };
        Self {
            position: node.position,
            value: node.span.clone(),
            brackets,
            shares_brackets: node.shares_brackets,
            entry_start: None,
            entry_end: node.extent.end,
            key: None,
        }
    }
}
