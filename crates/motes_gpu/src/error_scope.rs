//! Catches a device's errors before they reach Bevy, whose default is to quit.

use bevy::render::renderer::RenderDevice;
use wgpu::{Error, ErrorFilter};

/// Runs `work`, and gives `report` its first error of one kind, if it has any. That happens at once,
/// except in a browser, which answers some time later.
pub fn catch<T>(
    device: &RenderDevice,
    filter: ErrorFilter,
    work: impl FnOnce() -> T,
    report: impl FnOnce(Option<Error>) + 'static,
) -> T {
    let scope = device.wgpu_device().push_error_scope(filter);
    let result = work();
    let error = scope.pop();
    #[cfg(target_family = "wasm")]
    bevy::tasks::IoTaskPool::get().spawn_local(async { report(error.await) }).detach();
    #[cfg(not(target_family = "wasm"))]
    report(bevy::tasks::block_on(error));
    result
}
