//! A formula as it is written.

use bevy_reflect::{Reflect, std_traits::ReflectDefault};

use super::{
    lexer::{Lexer, Token},
    mistake::Mistake,
};
use crate::format::{
    EffectError, FieldPath, Kind, Node, Problem, Reader, Setting, position_after, reference::Manual,
};

/// The text of a formula, such as `"2 * fuel"`, or of some statements, such as `"heat -= dt; size = heat"`.
#[derive(Debug, Clone, Default, Reflect)]
#[reflect(Default, Debug, Clone, PartialEq)]
pub struct Formula {
    text: String,
    /// The line and column of its first character, if it is from a file.
    #[reflect(ignore)]
    origin: Option<(usize, usize)>,
}

impl Formula {
    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and the column in its own text of a mistake in it, each from 1. `None` if the mistake is elsewhere.
    #[doc(hidden)]
    pub fn locate(&self, error: &EffectError) -> Option<(usize, usize)> {
        let (origin, at) = (self.origin?, error.position()?);
        let is_within = (origin..=position_after(origin, &self.text)).contains(&at);
        is_within.then(|| {
            (at.0 - origin.0 + 1, if at.0 == origin.0 { at.1 - origin.1 + 1 } else { at.1 })
        })
    }

    /// The names of the functions that a formula can call.
    #[doc(hidden)]
    pub fn functions() -> impl Iterator<Item = &'static str> {
        super::functions::FUNCTIONS.iter().map(|it| it.0)
    }

    /// Whether it has no text.
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Whether a formula can write this as a name.
    #[doc(hidden)]
    pub fn is_name(text: &str) -> bool {
        !text.contains('.')
            && matches!(Lexer::new(text).next(), Ok((_, Token::Name(name))) if name == text)
    }

    /// The formula that a string in a file holds.
    pub(crate) fn of(text: &str, node: &Node) -> Self {
        let (line, column) = node.position;
        // A raw string has an `r` as well, and as many `#` before its text as after.
        let quotes = node.span.len().saturating_sub(text.len());
        let opening = if quotes == 3 || quotes == 5 { quotes.div_ceil(2) } else { 1 };
        Self { text: text.to_owned(), origin: Some((line, column + opening)) }
    }

    /// Each name that it may read, with the byte at which that starts. The first is its whole text,
    /// since a parameter may be called anything.
    pub(crate) fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut lexer = Lexer::new(&self.text);
        let mut tokens = std::iter::from_fn(move || lexer.next().ok())
            .take_while(|(_, token)| *token != Token::End)
            .peekable();
        let mut last = Token::End;
        let words = std::iter::from_fn(move || {
            loop {
                let (at, token) = tokens.next()?;
                let is_member = std::mem::replace(&mut last, token) == Token::Symbol(".");
                let is_call = matches!(tokens.peek(), Some((_, Token::Symbol("("))));
                if let Token::Name(name) = token
                    && !is_member
                    && !is_call
                {
                    return Some((at, name));
                }
            }
        });
        [(0, self.text.as_str())].into_iter().chain(words)
    }

    /// Whether it may read something of this name.
    #[doc(hidden)]
    pub fn mentions(&self, name: &str) -> bool {
        self.names().any(|(_, own)| own == name)
    }

    /// The same formula, with another name for something that it reads.
    #[doc(hidden)]
    pub fn renamed(&self, old: &str, new: &str) -> Self {
        let mut places: Vec<usize> =
            self.names().filter(|(_, name)| *name == old).map(|(at, _)| at).collect();
        places.dedup();
        let mut text = self.text.clone();
        for at in places.into_iter().rev() {
            text.replace_range(at..at + old.len(), new);
        }
        text.as_str().into()
    }

    /// The error for a mistake in it. One that is not from a file has the column in its message.
    pub(crate) fn error(&self, path: &FieldPath, Mistake { at, problem }: Mistake) -> EffectError {
        let before = &self.text[..at];
        match self.origin {
            Some(origin) => {
                EffectError::new(path.clone(), problem).at(position_after(origin, before))
            }
            None => {
                let (line, column) = position_after((1, 1), before);
                let place = format!("line {line}, column {column} of the formula");
                EffectError::new(path.clone(), Problem::Formula(format!("{place}: {problem}")))
            }
        }
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), origin: None }
    }
}

impl Setting for Formula {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        let Kind::Text(text) = &node.kind else {
            return Err(reader.expected("statements in double quotes, such as \"size *= 2\"", node));
        };
        *self = Self::of(text, node);
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "[statements](values.md#statements)".into()
    }

    fn spell(&self) -> Option<String> {
        self.text.spell()
    }
}
