//! Makes buffers, and notices when the device has no memory for one.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use bevy::{
    prelude::*,
    render::{
        render_resource::{Buffer, BufferDescriptor, BufferUsages, MapMode},
        renderer::RenderDevice,
    },
};
use wgpu::ErrorFilter;

use crate::error_scope::catch;

/// Every buffer of the back end is made by this, or by a clone of it.
#[derive(Resource, Clone)]
pub struct BufferFactory {
    device: RenderDevice,
    /// The size of the largest buffer that could not be made, or 0.
    failed_bytes: Arc<AtomicU64>,
}

impl FromWorld for BufferFactory {
    fn from_world(world: &mut World) -> Self {
        Self { device: world.resource::<RenderDevice>().clone(), failed_bytes: default() }
    }
}

impl BufferFactory {
    pub fn device(&self) -> &RenderDevice {
        &self.device
    }

    /// Makes a buffer of zeros. Returns `None` if the device has run out of memory, for this buffer
    /// or for an earlier one whose failure has not been taken.
    pub fn create(&self, label: &str, size: u64, usage: BufferUsages) -> Option<Buffer> {
        let descriptor =
            BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let failed_bytes = self.failed_bytes.clone();
        let create = || self.device.create_buffer(&descriptor);
        let buffer = catch(&self.device, ErrorFilter::OutOfMemory, create, move |error| {
            if error.is_some() {
                failed_bytes.fetch_max(size, Relaxed);
            }
        });
        (!self.has_failed()).then_some(buffer)
    }

    /// Makes a buffer that kernels can bind.
    pub fn storage(&self, label: &str, size: u64, usage: BufferUsages) -> Option<Buffer> {
        self.create(label, size, usage | BufferUsages::STORAGE | BufferUsages::COPY_DST)
    }

    pub fn has_failed(&self) -> bool {
        self.failed_bytes.load(Relaxed) > 0
    }

    /// The size of the buffer that could not be made, if there is one. Buffers can then be made again.
    pub fn take_failure(&self) -> Option<u64> {
        Some(self.failed_bytes.swap(0, Relaxed)).filter(|&bytes| bytes > 0)
    }

    /// Whether a buffer that has just been mapped can be read.
    ///
    /// When a device is destroyed, wgpu frees its buffers and then reports their mappings as successful,
    /// and reading one panics. It has no call that asks whether a device is lost, but it refuses at
    /// once to map a new buffer of such a device. A browser reports the mappings truly.
    pub fn can_read(&self) -> bool {
        if cfg!(target_family = "wasm") {
            return true;
        }
        let Some(probe) = self.create("motes probe", 4, BufferUsages::MAP_READ) else {
            return false;
        };
        let is_refused = Arc::new(AtomicBool::new(false));
        let answer = is_refused.clone();
        let note = move |result: Result<_, _>| answer.store(result.is_err(), Relaxed);
        let map = || probe.map_async(MapMode::Read, .., note);
        catch(&self.device, ErrorFilter::Validation, map, drop);
        !is_refused.load(Relaxed)
    }
}
