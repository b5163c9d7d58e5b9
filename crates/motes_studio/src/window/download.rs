//! Hands a file to the browser.

#[cfg(target_family = "wasm")]
pub fn offer(name: &str, text: &str) {
    let script = "const link = document.createElement('a'); link.download = name; \
        link.href = URL.createObjectURL(new Blob([text])); link.click(); setTimeout(() => URL.revokeObjectURL(link.href), 60000);";
    _ = js_sys::Function::new_with_args("name, text", script).call2(
        &js_sys::global(),
        &name.into(),
        &text.into(),
    );
}

#[cfg(not(target_family = "wasm"))]
pub fn offer(_name: &str, _text: &str) {}
