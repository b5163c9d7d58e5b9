//! The kernels as other compilers get them, and shaders that compile on several threads at once.

use std::{sync::mpsc, thread};

use bevy::{render::renderer::RenderDevice, tasks::block_on};
use wgpu::{ErrorFilter, ShaderModuleDescriptor, ShaderSource};

use super::{shader_text::write_shaders, *};

/// `scripts/check-shaders` passes what this writes to Tint and FXC.
#[test]
fn every_shader_of_the_kernels_is_translated_for_other_compilers() {
    let mut sim = Sim::on(Backend::Gpu, 60.0);
    sim.play("rate: 60");
    sim.start();
    let modules = write_shaders(&sim, "kernel");
    let shaders = sim.world().resource::<Assets<Shader>>().iter();
    let is_kernel =
        |it: &Shader| it.path.contains("motes_gpu") && it.source.as_str().contains("@compute");
    assert_eq!(modules, shaders.filter(|(_, shader)| is_kernel(shader)).count());
    assert!(modules > 10);
}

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
