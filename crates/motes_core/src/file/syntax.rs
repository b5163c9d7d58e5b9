//! From the text of a file to a tree of values that know their place in it.

use std::{fmt, ops::Range};

use ron2::ast::{Expr, StructBody, StructField, TupleElement};
use serde::de::IgnoredAny;

use super::{
    explain::{EMPTY, QUOTES, explain, position_of, syntax},
    text::{forward_slashes, without_bare_points},
};
use crate::EffectError;

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 200_000;

/// A value as written in a file.
#[derive(Debug, Clone)]
pub struct Node {
    pub(crate) kind: Kind,
    /// Line and column, from 1.
    pub(crate) position: (usize, usize),
    /// Its bytes in the text.
    pub(crate) span: Range<usize>,
    /// Whether its brackets are also those of the name before it, as in `Box(1, 2, 3)`.
    pub(crate) shares_brackets: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Number(f64),
    Bool(bool),
    Text(String),
    List(Vec<Node>),
    Tuple(Vec<Node>),
    Fields(Vec<Entry>),
    Map(Vec<(Node, Node)>),
    /// `Name` or `Name(...)`. A single value in the brackets stands without its tuple.
    Named(String, Option<Box<Node>>),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub name: String,
    pub position: (usize, usize),
    /// The first byte of its name.
    pub start: usize,
    pub value: Node,
}

impl Node {
    pub(crate) fn as_number(&self) -> Option<f32> {
        match self.kind {
            Kind::Number(number) => Some(number as f32),
            _ => None,
        }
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

pub(crate) fn parse(given: &str) -> Result<Node, EffectError> {
    // Each no-break space loses a byte below. These are the places where it has.
    let shortened =
        given.match_indices('\u{a0}').enumerate().map(|(nth, (at, _))| at - nth).collect();
    // Text pasted from a web page has no-break spaces.
    let text = without_bare_points(&forward_slashes(given)).replace('\u{a0}', " ") + "\n";
    check_size(&text)?;
    // `ron2` gives each value's place, but its recovery from some mistakes never ends, as on a
    // file cut off within a list. So it sees only text that `ron` has accepted.
    let options = ron::Options::default().with_recursion_limit(MAX_DEPTH);
    options.from_str::<IgnoredAny>(&text).map_err(|error| explain(&error, &text))?;
    let document = ron2::ast::parse_document(&text).map_err(|error| {
        let line = text.lines().nth(error.span().start.line.saturating_sub(1)).unwrap_or_default();
        let message = match line.contains("..") {
            true => "write a range as `(min, max)`".to_owned(),
            false => error.kind().to_string(),
        };
        syntax(message, start(error.span()))
    })?;
    Converter { given, shortened }
        .node(document.value.as_ref().ok_or_else(|| syntax(EMPTY, (1, 1)))?)
}

/// Each value takes about a kilobyte while it is read, so they are counted first, by their commas.
fn check_size(text: &str) -> Result<(), EffectError> {
    match text.match_indices(',').nth(MAX_VALUES) {
        Some((at, _)) => {
            Err(syntax(format!("a file has at most {MAX_VALUES} values"), position_of(text, at)))
        }
        None => Ok(()),
    }
}

fn start(span: &ron2::error::Span) -> (usize, usize) {
    (span.start.line, span.start.col)
}

struct Converter<'a> {
    given: &'a str,
    shortened: Vec<usize>,
}

impl Converter<'_> {
    /// From the text that was parsed to the text that was given.
    fn offset(&self, offset: usize) -> usize {
        offset + self.shortened.partition_point(|&at| at < offset)
    }

    fn node(&self, expr: &Expr) -> Result<Node, EffectError> {
        let position = start(expr.span());
        let span = self.offset(expr.span().start_offset)..self.offset(expr.span().end_offset);
        let kind = match expr {
            Expr::Unit(_) => Kind::Fields(Vec::new()),
            Expr::Bool(value) => Kind::Bool(value.value),
            Expr::String(text) => Kind::Text(text.value.clone()),
            Expr::Number(_) => {
                let typed = self.given.get(span.clone()).unwrap_or_default();
                let wrong = |_| syntax(format!("`{typed}` is not a decimal number"), position);
                Kind::Number(typed.replace('_', "").parse().map_err(wrong)?)
            }
            Expr::Seq(list) => Kind::List(
                list.items.iter().map(|item| self.node(&item.expr)).collect::<Result<_, _>>()?,
            ),
            Expr::Tuple(tuple) => Kind::Tuple(self.items(&tuple.elements)?),
            Expr::AnonStruct(group) => self.fields(&group.fields)?,
            Expr::Map(map) => Kind::Map(
                (map.entries.iter())
                    .map(|entry| Ok((self.node(&entry.key)?, self.node(&entry.value)?)))
                    .collect::<Result<_, EffectError>>()?,
            ),
            Expr::Struct(named) => {
                let bracketed = |kind, open: &ron2::error::Span| {
                    let span = self.offset(open.start_offset)..span.end;
                    Some(Node { kind, position, span, shares_brackets: true })
                };
                let body = match &named.body {
                    None => None,
                    Some(StructBody::Fields(body)) => {
                        bracketed(self.fields(&body.fields)?, &body.open_brace)
                    }
                    Some(StructBody::Tuple(body)) => match self.items(&body.elements)? {
                        mut items if items.len() <= 1 => items.pop(),
                        items => bracketed(Kind::Tuple(items), &body.open_paren),
                    },
                };
                Kind::Named(named.name.name.to_string(), body.map(Box::new))
            }
            Expr::Option(option) if option.value.is_none() => Kind::Named("None".into(), None),
            Expr::Option(_) => return Err(syntax("write the value without `Some(...)`", position)),
            _ => return Err(syntax(QUOTES, position)),
        };
        Ok(Node { kind, position, span, shares_brackets: false })
    }

    fn items(&self, elements: &[TupleElement]) -> Result<Vec<Node>, EffectError> {
        elements.iter().map(|element| self.node(&element.expr)).collect()
    }

    fn fields(&self, fields: &[StructField]) -> Result<Kind, EffectError> {
        let entry = |StructField { name, value, .. }: &StructField| {
            let (position, start) = (start(&name.span), self.offset(name.span.start_offset));
            Ok(Entry { name: name.name.to_string(), position, start, value: self.node(value)? })
        };
        fields.iter().map(entry).collect::<Result<_, _>>().map(Kind::Fields)
    }
}
