//! Looks for a graphics adapter before Bevy does, since Bevy panics without one.

use bevy::{render::settings::WgpuSettings, tasks::block_on};

use crate::error::{Error, Result};

pub fn require() -> Result {
    let backends = WgpuSettings::default().backends.ok_or(Error::NoAdapter)?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    block_on(instance.request_adapter(&Default::default())).map(drop).map_err(|_| Error::NoAdapter)
}
