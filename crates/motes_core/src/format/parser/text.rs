//! The text of a file, and positions in it.

use crate::format::{
    error::{EffectError, Problem},
    path::FieldPath,
};

/// The size of the largest file that is read.
pub(crate) const MAX_BYTES: usize = 4 << 20;

/// The line and column of a text's first character.
pub(super) const START: (usize, usize) = (1, 1);

/// Decodes UTF-8, or the encoding that a byte order mark names.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, EffectError> {
    if bytes.len() > MAX_BYTES {
        let problem = Problem::expected("a file of at most 4 MiB", "a larger one");
        return Err(EffectError::new(FieldPath::default(), problem));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(offset) => {
            let position = position_after(START, &text[..offset]);
            Err(EffectError::syntax("this is not UTF-8 text; save the file as UTF-8", position))
        }
        None => Ok(text.into_owned()),
    }
}

/// The line and column that follow `text`, if it starts at `start`. Columns count characters, and
/// a line ends with LF, CRLF or a lone CR.
pub(crate) fn position_after(start: (usize, usize), text: &str) -> (usize, usize) {
    let (mut line, mut column) = start;
    let mut follows_cr = false;
    for c in text.chars() {
        match c {
            '\n' if follows_cr => {}
            '\n' | '\r' => {
                line += 1;
                column = 1;
            }
            _ => column += 1,
        }
        follows_cr = c == '\r';
    }
    (line, column)
}
