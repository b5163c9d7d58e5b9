//! The other files that an effect names.

use std::sync::{Arc, OnceLock};

use crate::{
    format::{self, PictureError, WgslError},
    picture::Picture,
    shader::Wgsl,
};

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

    /// The contents, decoded as a picture.
    pub fn picture(&self) -> Result<Picture, PictureError> {
        self.picture.get_or_init(|| Picture::decode(&self.bytes)).clone()
    }

    /// The contents, decoded as a shader.
    pub fn shader(&self) -> Result<Wgsl, WgslError> {
        self.shader.get_or_init(|| decode_shader(&self.bytes)).clone()
    }
}

fn decode_shader(bytes: &[u8]) -> Result<Wgsl, WgslError> {
    let mut source = format::decode(bytes)
        .map_err(|error| WgslError::Unreadable(error.problem().to_string()))?;
    // The shader compiler and its preprocessor count lines by their line feeds.
    if !source.contains('\n') {
        source = source.replace('\r', "\n");
    }
    Wgsl::new(&source)
}

impl std::fmt::Debug for Attachment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Attachment({} bytes)", self.bytes.len())
    }
}
