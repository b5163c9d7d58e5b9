//! Shaders compile on several threads at once: Bevy's, the kernels, and a game's own.

use std::{sync::mpsc, thread};

use bevy::{render::renderer::RenderDevice, tasks::block_on};
use wgpu::{ErrorFilter, ShaderModuleDescriptor, ShaderSource};

use super::*;

/// Each thread catches errors in a scope. These overlap, and the first to open is the first to close.
#[test]
fn each_thread_catches_only_its_own_shader_errors() {
    let sim = Sim::on(Backend::Gpu, 60.0);
    let device = sim.world().resource::<RenderDevice>().wgpu_device();
    let (opened, has_opened) = mpsc::channel();
    thread::scope(|threads| {
        let (closed, has_closed) = mpsc::channel();
        let first = device.push_error_scope(ErrorFilter::Validation);
        let other = threads.spawn(move || {
            let second = device.push_error_scope(ErrorFilter::Validation);
            opened.send(()).unwrap();
            _ = has_closed.recv();
            block_on(second.pop())
        });
        has_opened.recv().unwrap();
        let source = ShaderSource::Wgsl("not a shader".into());
        _ = device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        assert!(block_on(first.pop()).is_some());
        closed.send(()).unwrap();
        assert!(other.join().unwrap().is_none());
    });
}
