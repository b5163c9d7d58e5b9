//! The commands that need no window.

pub mod fit;
mod headless;
pub mod import;
pub mod new;
pub mod output;
pub mod render;
pub mod simulate;

use bevy_motes::scenes::Scene;

use self::output::{print, protect, report};
use crate::{
    error::{Error, Result},
    model_files,
    source::Source,
};

pub fn list() -> Result {
    for scene in Scene::all() {
        print(format_args!("{:<16} {}", scene.name(), scene.load()?.effect().description))?;
    }
    Ok(())
}

pub fn check(files: &[String]) -> Result {
    let mut inputs = Vec::new();
    let load = |file: &String| -> Result<Vec<String>> {
        let source = Source::find(file)?;
        let effect = source.load_listing(&mut inputs)?;
        model_files::check(&source, &effect)?;
        let warnings = effect.warnings().into_iter();
        Ok(warnings.map(|warning| warning.in_file(&source.name()).to_string()).collect())
    };
    // Nothing is printed until it is known that standard output is none of the files.
    let outcomes: Vec<_> = files.iter().map(load).collect();
    protect(&inputs, None)?;

    let mut failed = 0;
    for (file, outcome) in files.iter().zip(outcomes) {
        match outcome {
            Ok(warnings) => {
                warnings.iter().for_each(report);
                print(format_args!("{file}: ok"))?;
            }
            Err(error) if files.len() == 1 => return Err(error),
            Err(error) => {
                report(error);
                failed += 1;
            }
        }
    }
    if failed == 0 { Ok(()) } else { Err(Error::Check(failed, files.len())) }
}
