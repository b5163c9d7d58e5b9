//! Any bytes are read as a Godot scene, or refused with a reason.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(cause) = motes_import::check_syntax(bytes) {
        assert!(cause.to_string().starts_with("it is "));
    }
});
