//! The other files that an effect names.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use crate::{
    format::{self, FieldPath, PictureError, Problem, Setting, WgslError},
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
    let source = format::decode(bytes)
        .map_err(|error| WgslError::Unreadable(error.problem().to_string()))?;
    Wgsl::new(&source)
}

/// The fields whose picture or shader has a path and no contents yet, by that path.
pub(super) fn unattached(effect: &mut dyn Setting) -> BTreeMap<String, Vec<FieldPath>> {
    let mut fields = BTreeMap::<String, Vec<FieldPath>>::new();
    format::walk(effect, &mut |field, _, part| {
        let is_empty = part
            .as_mut::<Picture>()
            .is_some_and(|picture| picture.rgba().is_empty() && picture.encoded().is_none())
            || part.as_mut::<Wgsl>().is_some_and(|shader| shader.source().is_none());
        if let Some(path) = part.file_path().filter(|path| is_empty && !path.is_empty()) {
            fields.entry(path.to_owned()).or_default().push(field.clone());
        }
    });
    fields
}

/// Gives a picture or a shader the contents of the file at `path`, or says why that was not read.
pub(super) fn fill(
    field: &mut dyn Setting,
    path: &str,
    file: Result<&Attachment, String>,
) -> Result<(), Problem> {
    let path = path.to_owned();
    if let Some(own) = field.as_mut::<Picture>() {
        let picture =
            file.map_err(PictureError::Unreadable).and_then(|file| match file.picture() {
                Err(_) if Picture::is_left_to_the_game(&path) => {
                    Ok(Picture::undecoded(&file.bytes))
                }
                decoded => decoded,
            });
        own.fill_from(&picture.map_err(|cause| Problem::Picture { path, cause })?);
    } else if let Some(own) = field.as_mut::<Wgsl>() {
        let shader = file.map_err(WgslError::Unreadable).and_then(Attachment::shader);
        own.fill_from(&shader.map_err(|cause| Problem::Shader { path, cause })?);
    }
    Ok(())
}

impl std::fmt::Debug for Attachment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Attachment({} bytes)", self.bytes.len())
    }
}
