//! The files that an effect names, which must stay within the asset folder.

use bevy::asset::AssetPath;
use motes_core::{file::EffectFile, format::EffectError};

/// Reads the effect file at `own`, but for its pictures and shaders.
pub(super) fn read(own: &AssetPath, bytes: &[u8]) -> Result<EffectFile, EffectError> {
    let file = EffectFile::read(&own.to_string(), bytes)?;
    file.check_meshes(|written| locate_file(own, written).is_ok() && locate(own, written).is_ok())?;
    Ok(file)
}

/// The file that a path in an effect names, or why it may not.
fn locate(effect: &AssetPath, written: &str) -> Result<AssetPath<'static>, String> {
    let path = effect.resolve_embed_str(written).map_err(|why| why.to_string())?;
    // A drive letter is refused everywhere, so that a file means the same on every system.
    let has_drive = written.as_bytes().get(1) == Some(&b':');
    if path.is_unapproved() || path.source() != effect.source() || has_drive {
        return Err("it lies outside the asset folder".into());
    }
    Ok(path)
}

/// Likewise for a picture or a shader, in whose name a `#` starts no label.
pub(super) fn locate_file(effect: &AssetPath, written: &str) -> Result<AssetPath<'static>, String> {
    let path = locate(effect, &written.replace('#', "\0"))?;
    let file = path.path().to_string_lossy().replace('\0', "#");
    Ok(AssetPath::from_path_buf(file.into()).with_source(path.source().clone_owned()))
}
