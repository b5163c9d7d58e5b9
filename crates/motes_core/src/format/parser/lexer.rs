//! Splits text into tokens, and skips the white space and comments between them.

use std::ops::Range;

use unicode_ident::{is_xid_continue, is_xid_start};

use super::{
    string,
    text::{START, position_after},
};
use crate::format::error::EffectError;

/// The suffixes that a number may have, as in Rust. They change nothing.
const TYPES: [&str; 10] = ["f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum TokenKind<'a> {
    Number(f64),
    /// A string literal, with its escapes resolved.
    Text(String),
    /// An identifier or a keyword. A raw identifier keeps its `r#`.
    Word(&'a str),
    /// Any other character. The parser refuses those that the grammar has no use for.
    Symbol(char),
    End,
}

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    pub kind: TokenKind<'a>,
    /// The bytes that it takes up.
    pub span: Range<usize>,
    /// The line and column of its first character.
    pub position: (usize, usize),
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    /// The byte offset of the next character.
    offset: usize,
    /// The line and column of the next character.
    position: (usize, usize),
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, position: START }
    }

    /// The next token. After the last one, it keeps returning [`TokenKind::End`].
    pub fn next_token(&mut self) -> Result<Token<'a>, EffectError> {
        let rest = skip_trivia(&self.text[self.offset..]);
        self.advance_to(self.text.len() - rest.len());
        let (start, position) = (self.offset, self.position);

        let (kind, length) = match rest.chars().next() {
            None => (TokenKind::End, 0),
            Some('/') if rest.starts_with("/*") => {
                let message = "a comment that starts with `/*` has no `*/`";
                return Err(EffectError::syntax(message, position));
            }
            Some(first) => {
                if let Some(literal) = string::read(rest, position)? {
                    (TokenKind::Text(literal.value), literal.length)
                } else if let Some(length) = number_length(rest) {
                    (TokenKind::Number(number_value(&rest[..length], position)?), length)
                } else if let Some(length) = word_length(rest) {
                    (TokenKind::Word(&rest[..length]), length)
                } else {
                    (TokenKind::Symbol(first), first.len_utf8())
                }
            }
        };
        debug_assert!(length > 0 || kind == TokenKind::End, "every token makes progress");
        self.advance_to(start + length);
        Ok(Token { kind, span: start..self.offset, position })
    }

    fn advance_to(&mut self, offset: usize) {
        self.position = position_after(self.position, &self.text[self.offset..offset]);
        self.offset = offset;
    }
}

/// The rest of an effect file's text, after the white space and comments that it starts with. It
/// stops at a block comment that is never closed.
pub fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_space);
        if text.starts_with("//") {
            text = text.trim_start_matches(|c| c != '\n' && c != '\r');
        } else if let Some(length) = block_comment_length(text) {
            text = &text[length..];
        } else {
            return text;
        }
    }
}

/// RON's white space, which is Unicode's `Pattern_White_Space`, and the no-break space that text
/// copied from a web page has.
fn is_space(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t'..='\r' | '\u{85}' | '\u{a0}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}'
    )
}

/// The length of the closed block comment that `text` starts with. Block comments nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let mut rest = text.strip_prefix("/*")?.as_bytes();
    let mut depth = 1;
    while depth > 0 {
        rest = match rest {
            [b'/', b'*', after @ ..] => {
                depth += 1;
                after
            }
            [b'*', b'/', after @ ..] => {
                depth -= 1;
                after
            }
            [_, after @ ..] => after,
            [] => return None,
        };
    }
    Some(text.len() - rest.len())
}

/// The length of the identifier that `text` starts with.
fn word_length(text: &str) -> Option<usize> {
    let is_raw_char = |c| is_xid_continue(c) || matches!(c, '.' | '+' | '-');
    let rest = match text.strip_prefix("r#") {
        Some(name) if name.starts_with(is_raw_char) => name.trim_start_matches(is_raw_char),
        _ => {
            text.strip_prefix(|c| c == '_' || is_xid_start(c))?.trim_start_matches(is_xid_continue)
        }
    };
    Some(text.len() - rest.len())
}

/// The length of the number that `text` starts with. A radix prefix or a type suffix counts as a
/// part of it, so that an error can quote the whole number. A unit, as in `5s`, does not.
fn number_length(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '_';
    let first_word = |text| word_length(text).map_or("", |length| &text[..length]);

    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if let special @ ("inf" | "NaN") = first_word(unsigned) {
        return Some(text.len() - unsigned.len() + special.len());
    }
    if !unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }

    let mut rest = unsigned.trim_start_matches(is_digit);
    // The first point of `1..2` is not a decimal point.
    if rest.starts_with('.') && !rest.starts_with("..") {
        rest = rest[1..].trim_start_matches(is_digit);
    }
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if digits.starts_with(is_digit) {
            rest = digits.trim_start_matches(is_digit);
        }
    }

    let suffix = first_word(rest);
    let has_radix = ["0x", "0o", "0b"].iter().any(|prefix| unsigned.starts_with(prefix));
    if has_radix || TYPES.contains(&suffix) {
        rest = &rest[suffix.len()..];
    }
    Some(text.len() - rest.len())
}

fn number_value(typed: &str, position: (usize, usize)) -> Result<f64, EffectError> {
    let digits = TYPES.iter().find_map(|suffix| typed.strip_suffix(suffix)).unwrap_or(typed);
    let parsed = digits.replace('_', "").parse();
    parsed.map_err(|_| EffectError::syntax(format!("`{typed}` is not a decimal number"), position))
}
