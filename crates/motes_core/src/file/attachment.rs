//! The other files that an effect names.

use std::sync::{Arc, OnceLock};

use super::text;
use crate::{Picture, PictureError, Wgsl, WgslError};

/// A picture's or a shader's file. It is decoded once, however many versions of an effect use it.
pub struct Attachment {
    bytes: Vec<u8>,
    picture: OnceLock<Result<Picture, PictureError>>,
    shader: OnceLock<Result<Wgsl, WgslError>>,
}

impl Attachment {
    /// A file with these contents.
    pub fn new(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { bytes, picture: OnceLock::new(), shader: OnceLock::new() })
    }

    /// Its contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// It as a picture.
    pub fn picture(&self) -> Result<Picture, PictureError> {
        self.picture.get_or_init(|| Picture::decode(&self.bytes)).clone()
    }

    /// It as a shader.
    pub fn shader(&self) -> Result<Wgsl, WgslError> {
        let unreadable =
            |error: crate::EffectError| WgslError::Unreadable(error.problem().to_string());
        self.shader
            .get_or_init(|| Wgsl::new(&text::decode(&self.bytes).map_err(unreadable)?))
            .clone()
    }
}

impl std::fmt::Debug for Attachment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Attachment({} bytes)", self.bytes.len())
    }
}
