//! String literals: `"..."`, which has Rust's escapes, and `r#"..."#`, which has none.

use super::text::position_after;
use crate::format::error::EffectError;

/// The extensions of the files that an effect can name.
/// Those of the other formats that Bevy has image loaders for.
pub const TEXTURE_EXTENSIONS: [&str; 19] = [
    "basis", "bmp", "dds", "exr", "farbfeld", "ff", "gif", "hdr", "ico", "ktx2", "pam", "pbm",
    "pgm", "ppm", "qoi", "tga", "tif", "tiff", "webp",
];
const FILE_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "glb", "gltf", "wgsl"];

pub(super) struct Literal {
    pub value: String,
    /// The number of bytes that it takes up, with its quotes.
    pub length: usize,
}

/// Reads the string literal that `text` starts with, if there is one. `text` is at `position`.
pub(super) fn read(text: &str, position: (usize, usize)) -> Result<Option<Literal>, EffectError> {
    if text.starts_with('"') {
        return read_escaped(text, position).map(Some);
    }
    let Some(after_r) = text.strip_prefix('r') else { return Ok(None) };
    let quoted = after_r.trim_start_matches('#');
    let Some(body) = quoted.strip_prefix('"') else { return Ok(None) };

    let closing = format!("\"{}", &after_r[..after_r.len() - quoted.len()]);
    let (contents, rest) = body.split_once(&closing).ok_or_else(|| unclosed(position))?;
    let mut value = String::new();
    push_literally(&mut value, contents);
    if is_file_name(contents) {
        value = value.replace('\\', "/");
    }
    Ok(Some(Literal { value, length: text.len() - rest.len() }))
}

fn read_escaped(text: &str, position: (usize, usize)) -> Result<Literal, EffectError> {
    let mut value = String::new();
    let mut rest = &text[1..];

    // In a Windows path such as "pictures\new.png", a backslash is a separator and not an escape.
    if let Some((contents, after)) = rest.split_once('"')
        && is_file_name(contents)
    {
        push_literally(&mut value, &contents.replace('\\', "/"));
        return Ok(Literal { value, length: text.len() - after.len() });
    }

    loop {
        let stop = rest.find(['"', '\\']).ok_or_else(|| unclosed(position))?;
        push_literally(&mut value, &rest[..stop]);
        rest = &rest[stop..];
        if let Some(after) = rest.strip_prefix('"') {
            return Ok(Literal { value, length: text.len() - after.len() });
        }
        let Some((escaped, after)) = unescape(&rest[1..]) else {
            let position = position_after(position, &text[..text.len() - rest.len()]);
            return Err(EffectError::syntax(r"in text, write a backslash as `\\`", position));
        };
        value.push(escaped);
        rest = after;
    }
}

/// Reads the escape that follows a backslash, and returns its character and the text after it.
fn unescape(text: &str) -> Option<(char, &str)> {
    let from_hex = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    let (letter, rest) = text.split_at_checked(1)?;
    match letter {
        "\"" => Some(('"', rest)),
        "'" => Some(('\'', rest)),
        "\\" => Some(('\\', rest)),
        "n" => Some(('\n', rest)),
        "r" => Some(('\r', rest)),
        "t" => Some(('\t', rest)),
        "0" => Some(('\0', rest)),
        "x" => {
            let (digits, rest) = rest.split_at_checked(2)?;
            Some((from_hex(digits)?, rest))
        }
        "u" => {
            let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            Some((from_hex(digits)?, rest))
        }
        _ => None,
    }
}

/// Appends text that has no escapes. As they do outside a string, a no-break space stands for a
/// space, and a lone CR for a line feed.
fn push_literally(value: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        value.push(match c {
            '\u{a0}' => ' ',
            '\r' if chars.peek() != Some(&'\n') => '\n',
            other => other,
        });
    }
}

/// Whether a string names a picture, a shader or a model. A `#label` may follow the extension.
fn is_file_name(contents: &str) -> bool {
    let Some((_, ending)) = contents.rsplit_once('.') else { return false };
    let extension = ending.split_once('#').map_or(ending, |(extension, _label)| extension);
    !contents.contains(['\n', '\r'])
        && FILE_EXTENSIONS
            .iter()
            .chain(&TEXTURE_EXTENSIONS)
            .any(|known| known.eq_ignore_ascii_case(extension))
}

fn unclosed(position: (usize, usize)) -> EffectError {
    EffectError::syntax("a closing double quote is missing", position)
}
