//! Cuts a formula into tokens.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::mistake::Mistake;

/// The longer come first, so that each is matched whole.
const SYMBOLS: [&str; 24] = [
    "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "+", "-", "*", "/", "%", "<", ">",
    "!", "=", "(", ")", ",", ".", ";",
];
/// A name may start with this, to mean the particle's own even if a parameter has that name.
pub(super) const PARTICLE: &str = "particle.";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    Number(f32),
    Name(&'a str),
    Symbol(&'static str),
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next token, and the byte at which it starts.
    pub fn next(&mut self) -> Result<(usize, Token<'a>), Mistake> {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
        }
        let at = self.text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok((at, Token::End)) };
        let digits = rest.strip_prefix('.').unwrap_or(rest);
        let (length, token) = if digits.starts_with(|c: char| c.is_ascii_digit()) {
            number(rest).ok_or_else(|| Mistake::new(at, "this is not a number within ±3e38"))?
        } else if first == '_' || is_xid_start(first) {
            let after = rest.strip_prefix(PARTICLE).unwrap_or(rest);
            let length = rest.len() - after.trim_start_matches(is_xid_continue).len();
            (length, Token::Name(&rest[..length]))
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (symbol.len(), Token::Symbol(symbol))
        } else {
            return Err(Mistake::new(at, advice(first)));
        };
        self.at = at + length;
        Ok((at, token))
    }
}

/// The number that a text starts with, and its length. It may end in WGSL's `f`.
fn number(text: &str) -> Option<(usize, Token<'static>)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut rest = text.trim_start_matches(is_digit);
    rest = rest.strip_prefix('.').unwrap_or(rest).trim_start_matches(is_digit);
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        rest = exponent.strip_prefix(['+', '-']).unwrap_or(exponent).trim_start_matches(is_digit);
    }
    let value = text[..text.len() - rest.len()].parse().ok().filter(|it: &f32| it.is_finite())?;
    let suffix = rest.strip_prefix('f').filter(|after| !after.starts_with(is_xid_continue));
    Some((text.len() - suffix.unwrap_or(rest).len(), Token::Number(value)))
}

fn advice(found: char) -> String {
    match found {
        '^' => "write a power as `pow(x, 2)`".into(),
        ':' => "write `let` with no type, and a choice with `select`".into(),
        '?' | '{' => "write a choice as `select(if_false, if_true, condition)`".into(),
        '&' | '|' => format!("write `{found}{found}`"),
        '[' => "write a component as `.x`, `.y` or `.z`, and a vector as `vec3(1, 2, 3)`".into(),
        _ => format!("{found:?} does not belong in a formula"),
    }
}
