//! Any text is refused as a formula, with its place, or else compiles.

#![no_main]

use motes_core::file::EffectFile;

libfuzzer_sys::fuzz_target!(|formula: &str| {
    for place in
        ["rate: $", "size: $", "color: $", "forces: [Wind(x: $)]", "on_birth: $", "on_hit: $"]
    {
        let fields = place.replace('$', &format!("{formula:?}"));
        let text = format!(
            r##"(parameters: {{"k": 1, "team": "#f00"}}, emitters: [(attributes: {{"goal": (0, 0, 0)}}, {fields})])"##
        );
        if let Err(error) = EffectFile::read("fuzz", text.as_bytes()) {
            assert!(error.to_string().starts_with("fuzz:"));
        }
    }
});
