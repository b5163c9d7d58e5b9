//! Says what is wrong with text that is not well-formed.

use ron::error::{Error, Position, SpannedError};

use crate::{EffectError, Problem, setting::FieldPath};

pub(super) const EMPTY: &str = "the file is empty; an effect starts with `(version: 1,`";
pub(super) const QUOTES: &str = "text needs straight double quotes";

pub(super) fn syntax(message: impl Into<String>, position: (usize, usize)) -> EffectError {
    EffectError::new(FieldPath::default(), Problem::Syntax(message.into())).at(position)
}

pub(super) fn position_of(text: &str, offset: usize) -> (usize, usize) {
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
pub(super) fn explain(error: &SpannedError, text: &str) -> EffectError {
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
    // The parser takes a slash for the start of a comment.
    let after_lone_slash = matches!(error.code, Error::UnexpectedChar(_))
        && before.chars().rev().take(2).any(|c| c == '/');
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
        (next, _) if next == Some('*') || after_lone_slash => {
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
