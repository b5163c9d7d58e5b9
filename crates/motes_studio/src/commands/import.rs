//! `motes import`.

use std::path::{Path, PathBuf};

use motes_import::ImportedEffect;
use serde_json::json;

use super::output::{print, protect, report};
use crate::error::{Error, Result};

/// A file that fails does not stop the others.
pub fn run(files: &[PathBuf], out: &Path, node: Option<&str>, as_json: bool) -> Result {
    protect(files, None)?;
    let (mut emitters, mut failed) = (Vec::new(), Vec::new());
    for file in files {
        match motes_import::import(file, out, node) {
            Ok(effects) => {
                for ImportedEffect { file, emitters: reports, .. } in effects {
                    let file = file.display().to_string();
                    if as_json {
                        report(format_args!("Wrote {file}"))
                    } else {
                        print(format_args!("Wrote {file}"))?
                    }
                    for own in reports {
                        own.lines().for_each(|line| report(format_args!("  {line}")));
                        emitters.push(json!({ "name": own.name, "file": file, "approximated": own.approximated, "dropped": own.dropped }));
                    }
                }
            }
            Err(error) => {
                report(format_args!("motes: {error}"));
                failed.push(json!({ "source": file.display().to_string(), "error": error.cause.to_string() }));
            }
        }
    }
    if as_json {
        print(json!({ "emitters": emitters, "failed": failed }))?;
    }
    if failed.is_empty() { Ok(()) } else { Err(Error::Import(failed.len(), files.len())) }
}
