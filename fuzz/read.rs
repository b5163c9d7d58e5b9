//! Any bytes are read or refused, and what is read survives being written.

#![no_main]

use motes_core::{
    file::EffectFile,
    format::{self, Quantity},
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match EffectFile::read("fuzz", bytes) {
        Ok(file) => {
            let written = format::write(&mut file.effect().clone(), Quantity::NUMBER);
            EffectFile::read("fuzz", written.as_bytes()).expect("what was written is valid");
        }
        Err(error) => assert!(error.to_string().starts_with("fuzz:")),
    }
});
