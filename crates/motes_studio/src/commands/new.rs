//! `motes new`.

use std::{fs, path::Path};

use bevy::asset::AssetPath;
use bevy_motes::EffectAsset;

use super::output::{create_file, print, protect};
use crate::{
    error::{Error, Result},
    model_files::models_of,
    source::Source,
};

pub fn run(file: &Path, from: &str) -> Result {
    if file.symlink_metadata().is_ok() {
        return Err(Error::Exists(file.to_owned()));
    }
    let source = Source::find(from)?;
    let mut bytes = source.bytes()?;
    let (mut inputs, mut attachments) = (Vec::new(), Vec::new());
    source.load_listing(&mut inputs)?;
    protect(&inputs, None)?;
    let effect = source
        .load_noting(|path, contents| attachments.push((path.to_owned(), contents.to_vec())))?;
    attachments.extend(
        models_of(&effect)
            .into_iter()
            .filter_map(|path| Some((path.clone(), source.file_bytes(&path).ok()?))),
    );

    let (own, folder) = (source.asset_path(), file.parent().unwrap_or(Path::new("")));
    let original = EffectAsset::decode_text(&bytes)?;
    let mut pieces: Vec<String> = original.split('"').map(String::from).collect();
    for (path, contents) in attachments {
        let place = place_for(folder, &own, Path::new(&path), &contents);
        if !folder.join(&place).exists() {
            create(&folder.join(&place), &contents)?;
        }
        let names_it = |piece: &str| resolves_to(&own, piece, &path);
        for (new, _) in pieces.iter_mut().zip(original.split('"')).filter(|(_, old)| names_it(old))
        {
            new.clone_from(&place);
        }
    }
    let rewritten = pieces.join("\"");
    if rewritten != original {
        bytes = rewritten.into_bytes();
    }
    if let Source::BuiltIn(scene) = source
        && !bytes.starts_with(b"//")
    {
        let name = scene.name();
        let header = format!(
            "// A copy of the scene \"{name}\". Save it while `motes open` shows it, and it changes as it plays.\n\
             // Units are seconds, world units and degrees. A number in quotes follows that parameter.\n"
        );
        bytes.splice(..0, header.into_bytes());
    }
    create(file, &bytes)?;
    print(format_args!("Play it, and edit as it plays: motes open {}", file.display()))
}

/// Whether a string in the effect at `own` names the file at `path`.
fn resolves_to(own: &AssetPath, string: &str, path: &str) -> bool {
    // In the name of a picture or a shader, a `#` starts no label.
    let plain = |path: &str| path.replace('#', "\0");
    let written = plain(string).replace('\\', "/").replace("//", "/");
    let resolved = own.resolve_embed_str(&written);
    resolved
        .is_ok_and(|it| Path::new(&plain(&it.path().to_string_lossy())) == Path::new(&plain(path)))
}

/// A path for a picture or a shader of the effect at `own`. It is at or below `folder`, where no
/// different file is.
fn place_for(folder: &Path, own: &AssetPath, path: &Path, contents: &[u8]) -> String {
    let below = own.path().parent().and_then(|its_folder| path.strip_prefix(its_folder).ok());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind = match name.rsplit('.').next() {
        Some("wgsl") => "shaders",
        Some("glb" | "gltf") => "models",
        _ => "pictures",
    };
    let first =
        below.map_or(format!("{kind}/{name}"), |it| it.to_string_lossy().replace('\\', "/"));
    let others = (2..).map(|copy| format!("{kind}/{copy}-{name}"));
    let is_free = |place: &String| {
        let path = folder.join(place);
        path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|there| there == contents)
    };
    [first].into_iter().chain(others).find(is_free).unwrap_or_default()
}

fn create(path: &Path, contents: &[u8]) -> Result {
    create_file(path, contents)?;
    print(format_args!("Wrote {}", path.display()))
}
