//! Any bytes are read or refused, and what is read survives being written.

#![no_main]

use motes_core::{Draft, EffectFile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match EffectFile::read("fuzz", bytes) {
        Ok(file) => {
            let written = Draft::of("fuzz", file.effect()).expect("what was written is read");
            EffectFile::read("fuzz", written.bytes()).expect("it is still valid");
        }
        Err(error) => assert!(error.to_string().starts_with("fuzz:")),
    }
});
