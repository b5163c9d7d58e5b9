//! An edit to any file that can be read gives a file that says what the edit means.

#![no_main]

// The inspector's editing code is included by its path, since the rest of that crate needs Bevy's
// renderer. `edits` imports it by the crate's name.
extern crate self as motes_inspector;

#[allow(dead_code)]
#[path = "../crates/motes_inspector/src/draft/mod.rs"]
mod draft;
#[path = "../tests/motes/edits.rs"]
mod edits;

use std::hash::{DefaultHasher, Hash, Hasher};

use draft::{Draft, Edit};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(draft) = Draft::read("fuzz", bytes) else { return };
    // The input is a plain file, so that the scenes can seed it. Its hash chooses the edits.
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let all = edits::possible(draft.effect());
    for edit in all.iter().cycle().skip(hasher.finish() as usize % all.len()).step_by(7).take(4) {
        edits::check(&draft, edit);
    }
});
