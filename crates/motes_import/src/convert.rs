//! One file's way from its own format to effect files.

use std::path::{Path, PathBuf};

use crate::{
    designer::{self, Dialect},
    draft::EffectDraft,
    enoki,
    error::{Cause, ImportError, Result},
    framing, godot,
    output::{Output, stem_of},
    project::Project,
    report::{Report, one_line},
};

/// A format that can be imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Format {
    /// A scene or a resource of Godot 4.
    Godot,
    /// Particle Designer's `.plist`, as cocos2d plays it.
    Designer,
    /// Particle Designer's `.pex`, as Starling plays it.
    Starling,
    /// bevy_enoki's `.ron`.
    Enoki,
}

impl Format {
    /// The one that a file's name stands for. An effect file of Motes has none.
    fn of(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')? {
            (_, "tscn" | "tres" | "escn" | "scn" | "res") => Some(Self::Godot),
            (_, "plist") => Some(Self::Designer),
            (_, "pex") => Some(Self::Starling),
            (stem, "ron") if !stem.ends_with(".effect") => Some(Self::Enoki),
            _ => None,
        }
    }
}

/// An effect file that has been written.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ImportedEffect {
    /// Where it is.
    pub file: PathBuf,
    /// One for each of the source's emitters that it holds.
    pub emitters: Vec<Report>,
}

/// Writes an effect file in `folder` for each effect in `file`, with the pictures and meshes that they need.
///
/// With a `node`, only the particles at or below a Godot scene's node of that name or path are taken, as one effect.
/// No file is replaced: a name that is taken gets a number, unless that file has the very same contents.
pub fn import(
    file: &Path,
    folder: &Path,
    node: Option<&str>,
) -> Result<Vec<ImportedEffect>, ImportError> {
    convert(file, folder, node).map_err(|cause| ImportError { file: file.to_owned(), cause })
}

/// [`import`], as `MotesInspectorPlugin::importer` takes it.
pub fn for_inspector(file: &Path, folder: &Path) -> Result<(Vec<PathBuf>, Vec<String>), String> {
    let effects = import(file, folder, None).map_err(|why| why.to_string())?;
    let lines = effects.iter().flat_map(|it| &it.emitters).flat_map(Report::lines).collect();
    Ok((effects.into_iter().map(|it| it.file).collect(), lines))
}

fn convert(file: &Path, folder: &Path, node: Option<&str>) -> Result<Vec<ImportedEffect>> {
    let full = file.canonicalize().map_err(|_| Cause::Missing)?;
    let format = Format::of(file).ok_or(Cause::UnknownFormat)?;
    let (file_name, beside) =
        (file.file_name().unwrap_or_default().to_string_lossy(), full.parent().unwrap_or(&full));
    let name = Some(stem_of(&file_name)).filter(|it| !it.is_empty()).unwrap_or("effect");
    let marked =
        beside.ancestors().find(|it| format == Format::Godot && it.join("project.godot").is_file());
    let (project, mut output) = (Project::new(marked.unwrap_or(beside)), Output::new(folder));
    let bytes = project.read(&full)?;
    let drafts = match format {
        Format::Godot => godot::convert(name, &bytes, beside, node, &project, &mut output)?,
        Format::Designer => {
            vec![designer::convert(name, &bytes, Dialect::Cocos, &project, &mut output)?]
        }
        Format::Starling => {
            vec![designer::convert(name, &bytes, Dialect::Starling, &project, &mut output)?]
        }
        Format::Enoki => vec![enoki::convert(name, &bytes)?],
    };
    let mut imported = Vec::new();
    for mut draft in drafts {
        draft.effect.preview = framing::preview_of(&draft.effect, draft.dimensions)?;
        let path =
            output.add("", &draft.name, ".effect.ron", text_of(&draft, &file_name)?.into_bytes());
        imported.push(ImportedEffect { file: folder.join(path), emitters: draft.reports });
    }
    output.write()?;
    Ok(imported)
}

fn text_of(draft: &EffectDraft, source: &str) -> Result<String> {
    let first = format!("Imported from {}.", one_line(source));
    let lines = [first].into_iter().chain(draft.reports.iter().flat_map(Report::lines));
    Ok(lines.map(|line| format!("// {line}\n")).collect::<String>() + &draft.effect.to_text()?)
}
