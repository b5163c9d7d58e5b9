//! From the bytes of a file to text that the parsers can read, and back.

use super::explain::{position_of, syntax};
use crate::{EffectError, Problem, setting::FieldPath};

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

/// Turns `\` into `/` in quoted file names, where RON would take it for an escape. Every
/// character keeps its place.
pub(super) fn forward_slashes(text: &str) -> String {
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
pub(super) fn without_bare_points(text: &str) -> String {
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
