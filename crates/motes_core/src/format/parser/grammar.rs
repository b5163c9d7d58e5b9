//! A recursive-descent parser, which stops at the first mistake.
//!
//! ```text
//! file      = attribute* value
//! attribute = "#" "!" "[" ( "enable" "(" list(word) ")" | ("type" | "schema") "=" string ) "]"
//! value     = number | string | "true" | "false" | "Some" "(" value ")" | word group? | group
//!           | "[" list(value) "]" | "{" list(value ":" value) "}"
//! group     = "(" list(word ":" value) ")" | "(" list(value) ")"
//! list(x)   = ( x "," )* x?
//! ```

use std::mem;

use super::{
    explain::{Expected, explain},
    lexer::{Lexer, Token, TokenKind},
    node::{Entry, Kind, Node},
    text::START,
};
use crate::format::error::EffectError;

/// The deepest that brackets may nest. It bounds the recursion, here and in the reader.
const MAX_DEPTH: usize = 64;
/// The most values in a file, counted by the commas after them. It bounds the size of the tree.
const MAX_VALUES: usize = 200_000;

/// Parses a text that holds one value.
pub(crate) fn parse(text: &str) -> Result<Node, EffectError> {
    let mut lexer = Lexer::new(text);
    let next = lexer.next_token()?;
    if next.kind == TokenKind::End {
        let message = "the file is empty; an effect starts with `(version: 1,`";
        return Err(EffectError::syntax(message, START));
    }

    let mut parser = Parser { text, lexer, next, consumed: 0, depth: 0, commas: 0 };
    while parser.is_at('#') && parser.second()? == TokenKind::Symbol('!') {
        parser.attribute()?;
    }
    let root = parser.value()?;
    if parser.next.kind != TokenKind::End {
        return Err(parser.unexpected(Expected::End));
    }
    debug_assert_eq!(parser.depth, 0, "every bracket is closed");
    Ok(root)
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The first token that has not been consumed.
    next: Token<'a>,
    /// The byte offset at which the last consumed token ends.
    consumed: usize,
    /// The number of brackets that are open.
    depth: usize,
    commas: usize,
}

impl<'a> Parser<'a> {
    /// Skips an attribute such as `#![enable(implicit_some)]`. None changes how an effect is read.
    fn attribute(&mut self) -> Result<(), EffectError> {
        for symbol in ['#', '!', '['] {
            self.expect(symbol, Expected::Attribute)?;
        }
        let name = self.next.kind.clone();
        match (name, self.second()?) {
            (TokenKind::Word("enable"), TokenKind::Symbol('(')) => {
                self.advance()?;
                self.list(')', |parser| parser.word(Expected::Attribute))?;
            }
            (TokenKind::Word("type" | "schema"), TokenKind::Symbol('=')) => {
                self.advance()?;
                self.advance()?;
                if !matches!(self.next.kind, TokenKind::Text(_)) {
                    return Err(self.unexpected(Expected::Attribute));
                }
                self.advance()?;
            }
            _ => return Err(self.unexpected(Expected::Attribute)),
        }
        self.expect(']', Expected::Attribute)
    }

    fn value(&mut self) -> Result<Node, EffectError> {
        let (start, position) = (self.next.span.start, self.next.position);
        let kind = match &mut self.next.kind {
            TokenKind::Number(number) => {
                let number = *number;
                self.advance()?;
                Kind::Number(number)
            }
            TokenKind::Text(text) => {
                let text = mem::take(text);
                self.advance()?;
                Kind::Text(text)
            }
            TokenKind::Word(word @ ("true" | "false")) => {
                let value = *word == "true";
                self.advance()?;
                Kind::Bool(value)
            }
            TokenKind::Word("Some") => return self.some(),
            TokenKind::Word(_) => self.named()?,
            TokenKind::Symbol('(') => self.group()?,
            TokenKind::Symbol('[') => Kind::List(self.list(']', Self::value)?),
            TokenKind::Symbol('{') => Kind::Map(self.list('}', Self::map_entry)?),
            TokenKind::Symbol(_) | TokenKind::End => return Err(self.unexpected(Expected::Value)),
        };
        Ok(Node::new(kind, position, start..self.consumed))
    }

    /// Parses `Some(value)`, which means the value.
    fn some(&mut self) -> Result<Node, EffectError> {
        let (start, position) = (self.next.span.start, self.next.position);
        self.advance()?;
        let mut items = if self.is_at('(') { self.list(')', Self::value)? } else { Vec::new() };
        match items.pop() {
            Some(value) if items.is_empty() => Ok(Node { extent: start..self.consumed, ..value }),
            _ => Err(EffectError::syntax("`Some(...)` holds one value", position)),
        }
    }

    /// Parses `Name` or `Name(...)`.
    fn named(&mut self) -> Result<Kind, EffectError> {
        let position = self.next.position;
        let name = self.word(Expected::Value)?;
        if !self.is_at('(') {
            return Ok(Kind::Named(name, None));
        }
        let start = self.next.span.start;
        let body = match self.group()? {
            Kind::Fields(entries) if entries.is_empty() => None,
            Kind::Tuple(mut items) if items.len() == 1 => items.pop(),
            kind => Some(Node {
                shares_brackets: true,
                ..Node::new(kind, position, start..self.consumed)
            }),
        };
        Ok(Kind::Named(name, body.map(Box::new)))
    }

    /// Parses round brackets. Their first two tokens tell named fields from a tuple.
    fn group(&mut self) -> Result<Kind, EffectError> {
        let mut lookahead = self.lexer.clone();
        let has_fields = match lookahead.next_token()?.kind {
            TokenKind::Symbol(')') => true,
            // A name in quotes is a mistake, which `field` explains.
            TokenKind::Word(_) | TokenKind::Text(_) => {
                let next = lookahead.next_token()?;
                next.kind == TokenKind::Symbol(':')
                    && !self.text[next.span.start..].starts_with("::")
            }
            _ => false,
        };
        if has_fields {
            Ok(Kind::Fields(self.list(')', Self::field)?))
        } else {
            Ok(Kind::Tuple(self.list(')', Self::value)?))
        }
    }

    fn field(&mut self) -> Result<Entry, EffectError> {
        let (start, position) = (self.next.span.start, self.next.position);
        let name = self.word(Expected::FieldName)?;
        self.expect(':', Expected::Colon)?;
        Ok(Entry { name, position, start, value: self.value()? })
    }

    fn map_entry(&mut self) -> Result<(Node, Node), EffectError> {
        let key = self.value()?;
        self.expect(':', Expected::Colon)?;
        Ok((key, self.value()?))
    }

    /// Parses the opening bracket that comes next, the items after it, and the `closing` bracket.
    fn list<T>(
        &mut self,
        closing: char,
        item: fn(&mut Self) -> Result<T, EffectError>,
    ) -> Result<Vec<T>, EffectError> {
        debug_assert!(matches!(self.next.kind, TokenKind::Symbol('(' | '[' | '{')));
        if self.depth == MAX_DEPTH {
            return Err(EffectError::syntax("brackets are nested too deeply", self.next.position));
        }
        self.depth += 1;
        self.advance()?;

        let mut items = Vec::new();
        while !self.is_at(closing) {
            items.push(item(self)?);
            if !self.is_at(closing) {
                self.comma()?;
            }
        }
        self.depth -= 1;
        self.advance()?;
        Ok(items)
    }

    fn comma(&mut self) -> Result<(), EffectError> {
        if self.commas == MAX_VALUES {
            let message = format!("a file has at most {MAX_VALUES} values");
            return Err(EffectError::syntax(message, self.next.position));
        }
        self.commas += 1;
        self.expect(',', Expected::Comma)
    }

    /// Consumes an identifier. A raw one, `r#name`, means the same as `name`.
    fn word(&mut self, expected: Expected) -> Result<String, EffectError> {
        let TokenKind::Word(word) = self.next.kind else { return Err(self.unexpected(expected)) };
        self.advance()?;
        Ok(word.strip_prefix("r#").unwrap_or(word).to_owned())
    }

    fn expect(&mut self, symbol: char, expected: Expected) -> Result<(), EffectError> {
        if self.is_at(symbol) { self.advance() } else { Err(self.unexpected(expected)) }
    }

    fn is_at(&self, symbol: char) -> bool {
        self.next.kind == TokenKind::Symbol(symbol)
    }

    /// The token after the next one.
    fn second(&self) -> Result<TokenKind<'a>, EffectError> {
        Ok(self.lexer.clone().next_token()?.kind)
    }

    fn advance(&mut self) -> Result<(), EffectError> {
        self.consumed = self.next.span.end;
        self.next = self.lexer.next_token()?;
        Ok(())
    }

    /// The error for finding the next token in place of what is `expected`.
    fn unexpected(&self, expected: Expected) -> EffectError {
        let (before, after) = self.text.split_at(self.next.span.start);
        EffectError::syntax(explain(expected, before, after), self.next.position)
    }
}
