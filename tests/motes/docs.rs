//! The manual is true.

use std::{fs, path::Path};

use crate::harness::read;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_reference_is_current() {
    let path = Path::new(ROOT).join("docs/reference.md");
    let text = format!(
        "# Effect file reference\n\n\
         Every field, generated from its declaration. [Effect files](effect-files.md) explains the\n\
         syntax. `u` is one world unit.\n\n{}",
        motes_core::format::reference::markdown::<bevy_motes::Effect>()
    );
    if std::env::var_os("MOTES_WRITE_REFERENCE").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let written = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == text, "run `MOTES_WRITE_REFERENCE=1 cargo test reference`");
}

#[test]
fn every_effect_in_the_manual_loads() {
    let pages =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|page| page.unwrap().path());
    let mut count = 0;
    for page in pages.chain([Path::new(ROOT).join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap_or_default();
        for sample in text.split("```ron").skip(1).filter_map(|rest| rest.split("```").next()) {
            read(sample).unwrap_or_else(|error| panic!("{}: {error}", page.display()));
            count += 1;
        }
    }
    assert!(count > 0);
}
