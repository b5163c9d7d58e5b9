//! Words a syntax error as the slip that most likely caused it.

/// What the grammar allows at the place of an error.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Expected {
    Value,
    FieldName,
    Colon,
    /// A comma, or the closing bracket.
    Comma,
    /// The next part of an attribute.
    Attribute,
    /// The end of the file.
    End,
}

/// The message for an error between the texts `before` and `after`, where an unexpected token
/// starts. The first rule that matches wins, so the more specific ones come first.
pub(super) fn explain(expected: Expected, before: &str, after: &str) -> String {
    let Some(found) = after.chars().next() else {
        return "the file ends before every bracket is closed".into();
    };
    let ends_with_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
    let follows_digit = ends_with_digit(before);
    let follows_digit_and_comma = before.strip_suffix(',').is_some_and(ends_with_digit);
    let is_lone_sign = after[found.len_utf8()..].starts_with([' ', '(']);

    let message = match (found, expected) {
        ('“' | '”' | '‘' | '’' | '\'', _) => "text needs straight double quotes",
        _ if found.is_control() || (!found.is_ascii() && !found.is_alphabetic()) => {
            let code = u32::from(found);
            return format!(
                "the character {found:?} (U+{code:04X}) does not belong here; retype it"
            );
        }
        (_, Expected::Attribute) => {
            "an attribute is `#![enable(...)]`, `#![type = \"...\"]` or `#![schema = \"...\"]`"
        }
        (':', _) if after.starts_with("::") => {
            "a file has no Rust paths: write `Gravity` for `Force::Gravity`, and `(1, 2, 3)` for `Vec3::new(1, 2, 3)`"
        }
        (':', Expected::End) => "the whole effect goes in round brackets: `(version: 1, ...)`",
        ('{', Expected::Comma | Expected::End)
            if before.trim_end().ends_with(char::is_alphabetic) =>
        {
            "fields go in round brackets, not curly ones"
        }
        (_, Expected::End) => "this comes after the effect's last bracket",
        ('.', _) if after.starts_with("..") => "write a range as `(min, max)`",
        ('0'..='9', _) if follows_digit_and_comma => {
            "a decimal comma; write decimals with a point, as in 0.5"
        }
        ('"', Expected::FieldName) => "a field's name takes no quotes",
        ('{', _) => "fields go in round brackets, not curly ones",
        ('*' | '/', _) => "a file does no arithmetic; write the result",
        ('+' | '-', Expected::Comma) if follows_digit || is_lone_sign => {
            "a file does no arithmetic; write the result"
        }
        ('#', _) => "a colour needs double quotes, and a comment starts with `//`",
        (';', _) => "found `;`; a comma goes between fields",
        (_, Expected::Comma) if follows_digit && (found == '%' || found.is_alphabetic()) => {
            "write a number with no unit after it"
        }
        ('=', _) => "found `=`; a field is written `name: value`",
        (')' | ']' | '}', _) => {
            return format!(
                "`{found}` does not match the bracket that is open, or a value is missing"
            );
        }
        (':', Expected::Comma) => {
            "`name: value` belongs in round brackets; one may be missing or closed early"
        }
        (_, Expected::Comma) => "a comma is missing before this",
        (_, Expected::Colon) => "a colon is missing after the field's name",
        (_, Expected::FieldName) => "expected a field's name",
        (_, Expected::Value) => return format!("expected a value, found `{found}`"),
    };
    message.into()
}
