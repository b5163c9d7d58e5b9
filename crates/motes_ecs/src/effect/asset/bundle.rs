//! An effect file with the pictures and shaders that it names, as one processed asset.

/// No text starts like this.
const MAGIC: &[u8] = b"\0motes bundle 1\0";

/// The contents of some files. After [`MAGIC`], each piece is its length in eight bytes, and then
/// itself: the effect, and a path and a file for each attachment.
#[derive(Default)]
pub(super) struct Bundle {
    pub effect: Vec<u8>,
    /// By their paths as the effect has them.
    pub attachments: Vec<(String, Vec<u8>)>,
}

impl Bundle {
    /// Whether some bytes are the start of a bundle.
    pub fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// One that has no attachment is the effect file itself.
    pub fn into_bytes(self) -> Vec<u8> {
        if self.attachments.is_empty() {
            return self.effect;
        }
        let attachments = self.attachments.iter().flat_map(|(path, file)| [path.as_bytes(), file]);
        let mut bytes = MAGIC.to_vec();
        for piece in [&self.effect[..]].into_iter().chain(attachments) {
            bytes.extend((piece.len() as u64).to_le_bytes());
            bytes.extend(piece);
        }
        bytes
    }

    /// Reads a bundle or a plain effect file. `None` for a bundle that is cut short.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let Some(mut rest) = bytes.strip_prefix(MAGIC) else {
            return Some(Self { effect: bytes, attachments: Vec::new() });
        };
        let mut bundle = Self { effect: take_piece(&mut rest)?, attachments: Vec::new() };
        while !rest.is_empty() {
            let path = String::from_utf8(take_piece(&mut rest)?).ok()?;
            bundle.attachments.push((path, take_piece(&mut rest)?));
        }
        Some(bundle)
    }

    /// Takes an attachment out.
    pub fn take(&mut self, path: &str) -> Option<Vec<u8>> {
        let index = self.attachments.iter().position(|(own, _)| own == path)?;
        Some(self.attachments.swap_remove(index).1)
    }
}

fn take_piece(bytes: &mut &[u8]) -> Option<Vec<u8>> {
    let length = u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?);
    bytes.split_off(..usize::try_from(length).ok()?).map(Vec::from)
}
