//! From the bytes of a file to a tree of values that know their place in it.

use std::{fmt, ops::Range};

use ron::error::{Error, Position, SpannedError};
use ron2::ast::{Expr, StructBody, StructField, TupleElement};
use serde::de::IgnoredAny;

use crate::{EffectError, Problem, setting::FieldPath};

const MAX_DEPTH: usize = 64;
const MAX_VALUES: usize = 200_000;
const EMPTY: &str = "the file is empty; an effect starts with `(version: 1,`";
const QUOTES: &str = "text needs straight double quotes";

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

/// Decodes UTF-8, or whatever a byte order mark names.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, EffectError> {
    if bytes.len() > super::EffectFile::MAX_BYTES {
        let problem = Problem::expected("a file of at most 4 MiB", "a larger one");
        return Err(EffectError::new(FieldPath::default(), problem));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(offset) => Err(syntax(
            "this is not UTF-8 text; save the file as UTF-8",
            position_of(&text, offset),
        )),
        // Lines that end in a bare carriage return would all be part of the first comment.
        None if !text.contains('\n') => Ok(text.replace('\r', "\n")),
        None => Ok(text.into_owned()),
    }
}

/// Encodes text as `original` was encoded.
pub(crate) fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match original {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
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

/// Turns `\` into `/` in quoted file names, where RON would take it for an escape. Every
/// character keeps its place.
fn forward_slashes(text: &str) -> String {
    let is_file_name = |piece: &str| {
        let ending = piece.rsplit_once('.').map_or("", |(_, ending)| ending);
        let ending = ending.split('#').next().unwrap_or(ending).to_lowercase();
        !piece.contains('\n') && ["png", "jpg", "jpeg", "glb", "gltf", "wgsl"].contains(&&*ending)
    };
    let fix = |piece: &str| match is_file_name(piece) {
        true => piece.replace('\\', "/"),
        false => piece.to_owned(),
    };
    text.split('"').map(fix).collect::<Vec<_>>().join("\"")
}

/// `ron2` cannot read `5.` or `.5`, so it is shown a zero for the point. Numbers are then taken from
/// the text that was given.
fn without_bare_points(text: &str) -> String {
    let (mut tidy, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['"', '/', '.']) {
        let (before, after) = (&rest[..at], &rest[at + 1..]);
        let end_of =
            |closing: &str| after.find(closing).map_or(after.len(), |at| at + closing.len());
        let skipped = match &rest.as_bytes()[at..] {
            [b'/', b'/', ..] => end_of("\n"),
            [b'/', b'*', ..] => end_of("*/"),
            [b'"', ..] => {
                let mut is_escaped = false;
                let closes = |c: char| {
                    let closes = c == '"' && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    closes
                };
                after.find(closes).map_or(after.len(), |at| at + 1)
            }
            _ => 0,
        };
        let sides = [before.chars().next_back(), after.chars().next()];
        let digits = sides.iter().flatten().filter(|side| side.is_ascii_digit()).count();
        let is_range = sides.contains(&Some('.')) || before.is_empty() && tidy.ends_with('.');
        let is_bare = rest[at..].starts_with('.') && digits == 1 && !is_range;
        tidy.extend([before, if is_bare { "0" } else { &rest[at..=at + skipped] }]);
        rest = &after[skipped..];
    }
    tidy + rest
}

fn syntax(message: impl Into<String>, position: (usize, usize)) -> EffectError {
    EffectError::new(FieldPath::default(), Problem::Syntax(message.into())).at(position)
}

fn position_of(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    (before.matches('\n').count() + 1, column)
}

/// Drops leading white space and line comments.
fn skip_blanks(mut text: &str) -> &str {
    while let Some(comment) = text.trim_start().strip_prefix("//") {
        text = comment.split_once('\n').map_or("", |(_, rest)| rest);
    }
    text.trim_start()
}

/// Words the parser's complaint in terms of the usual slips.
fn explain(error: &SpannedError, text: &str) -> EffectError {
    if skip_blanks(text).is_empty() {
        return syntax(EMPTY, (1, 1));
    }
    let Position { line, col } = error.span.end;
    let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let in_line: usize = text[line_start..].chars().take(col - 1).map(char::len_utf8).sum();
    let after = skip_blanks(&text[line_start + in_line..]);
    let before = &text[..text.len() - after.len()];

    let after_digit_and_comma =
        before.strip_suffix(',').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    let message = match (after.chars().next(), &error.code) {
        (_, Error::ExceededRecursionLimit) => "brackets are nested too deeply".to_owned(),
        (_, Error::ExpectedStringEnd) => "a closing double quote is missing".to_owned(),
        (_, Error::InvalidEscape(_)) => "in text, write a backslash as `\\\\`".to_owned(),
        (Some('“' | '”' | '‘' | '’'), _) | (_, Error::ExpectedChar) => QUOTES.to_owned(),
        (Some(odd), _) if !odd.is_ascii() && !odd.is_alphabetic() || odd.is_control() => {
            format!("the character {odd:?} (U+{:04X}) does not belong here; retype it", odd as u32)
        }
        (Some(':'), Error::TrailingCharacters) => {
            "the whole effect goes in round brackets: `(version: 1, ...)`".to_owned()
        }
        (_, Error::UnclosedBlockComment) => {
            "a comment that starts with `/*` has no `*/`".to_owned()
        }
        (_, Error::TrailingCharacters) => "this comes after the effect's last bracket".to_owned(),
        (None, _) => "the file ends before every bracket is closed".to_owned(),
        (Some('0'..='9'), _) if after_digit_and_comma => {
            "a decimal comma; write decimals with a point, as in 0.5".to_owned()
        }
        (Some('"'), Error::ExpectedIdentifier) => "a field's name takes no quotes".to_owned(),
        (Some('{'), _) => "fields go in round brackets, not curly ones".to_owned(),
        (next, _) if before.ends_with('/') || matches!(next, Some('*' | '/')) => {
            "a file does no arithmetic; write the result".to_owned()
        }
        (Some('#'), _) => "a colour needs double quotes, and a comment starts with `//`".to_owned(),
        (Some(';'), _) => "found `;`; a comma goes between fields".to_owned(),
        (Some(next), _)
            if before.ends_with(|c: char| c.is_ascii_digit())
                && (next == '%' || next.is_alphabetic()) =>
        {
            "write a number with no unit after it".to_owned()
        }
        (Some('='), _) => "found `=`; a field is written `name: value`".to_owned(),
        (Some(bracket @ (')' | ']' | '}')), _) => {
            format!("`{bracket}` does not match the bracket that is open, or a value is missing")
        }
        (Some(':'), Error::ExpectedComma) => {
            "`name: value` belongs in round brackets; one may be missing or closed early".to_owned()
        }
        (_, Error::ExpectedComma) => "a comma is missing before this".to_owned(),
        (_, Error::ExpectedMapColon) => "a colon is missing after the field's name".to_owned(),
        (_, Error::ExpectedIdentifier) => "expected a field's name".to_owned(),
        (_, code) => code.to_string(),
    };
    syntax(message, position_of(text, before.len().min(text.len() - 1)))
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
