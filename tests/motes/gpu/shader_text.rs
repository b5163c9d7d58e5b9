//! Writes shaders as the text that wgpu gives to other compilers, for `scripts/check-shaders`.

use std::{collections::HashSet, env, fs, hash::BuildHasher, path::PathBuf};

use bevy::{
    platform::hash::FixedHasher,
    render::{
        RenderApp,
        render_resource::PipelineCache,
        renderer::{RenderAdapter, RenderDevice},
    },
    shader::{ShaderCache, ShaderCacheSource},
};
use wgpu::naga::{
    EntryPoint, Module, ShaderStage,
    back::{hlsl, pipeline_constants::process_overrides, wgsl},
    front,
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::*;

fn folder() -> Option<PathBuf> {
    env::var_os("MOTES_SHADER_DIR").map(PathBuf::from)
}

fn validate(module: &Module) -> ModuleInfo {
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module).unwrap()
}

/// A cache like the renderer's, which turns what it composes into WGSL, as wgpu does for a browser.
fn translator(world: &World) -> ShaderCache<String, ()> {
    let features = world.resource::<RenderDevice>().features();
    let downlevel = world.resource::<RenderAdapter>().get_downlevel_capabilities().flags;
    let mut cache = ShaderCache::new((), features, downlevel, |(), source, _| {
        let ShaderCacheSource::Naga(module) = source else { panic!("the shader is not WGSL") };
        Ok(wgsl::write_string(&module, &validate(&module), wgsl::WriterFlags::empty()).unwrap())
    });
    for (id, shader) in world.resource::<Assets<Shader>>().iter() {
        cache.set_shader(id, shader.clone());
    }
    cache
}

/// The kernels are written to `$MOTES_SHADER_DIR`, if that is set.
#[test]
fn every_shader_of_the_kernels_is_valid_wgsl() {
    let mut sim = Sim::on(Backend::Gpu, 60.0);
    sim.play("rate: 60");
    sim.start();
    let mut translator = translator(sim.world());
    let mut entry_points = 0;
    for (id, shader) in sim.world().resource::<Assets<Shader>>().iter() {
        let Some(path) = shader.path.strip_prefix("motes_gpu/") else { continue };
        if !shader.source.as_str().contains("@compute") {
            continue;
        }
        let text = translator.get(0, id, &[]).unwrap();
        entry_points += front::wgsl::parse_str(&text).unwrap().entry_points.len();
        if let Some(folder) = folder() {
            fs::write(folder.join(format!("kernel-{}", path.replace('/', "-"))), &*text).unwrap();
        }
    }
    let pipelines = sim.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines();
    let is_kernel = |descriptor: String| descriptor.contains("motes kernel");
    assert_eq!(
        entry_points,
        pipelines.filter(|it| is_kernel(format!("{:?}", it.descriptor))).count()
    );
    assert!(entry_points > 30);
}

/// The HLSL of one entry point, as wgpu makes it for Direct3D 12. Its first line is a comment with the
/// profile and the function's name.
fn to_hlsl(module: &Module, info: &ModuleInfo, entry_point: &EntryPoint) -> String {
    let EntryPoint { stage, ref name, .. } = *entry_point;
    let (module, info) =
        process_overrides(module, info, Some((stage, name.as_str())), &default()).unwrap();
    let bindings = module.global_variables.iter().filter_map(|(_, global)| global.binding);
    let target = |space, register| hlsl::BindTarget { space, register, ..default() };
    // Only the kernels ask Bevy for bounds checks and limits on loops.
    let is_checked = stage == ShaderStage::Compute;
    let options = hlsl::Options {
        binding_map: bindings.zip(0..).map(|(binding, nth)| (binding, target(0, nth))).collect(),
        special_constants_binding: Some(target(9, 0)),
        restrict_indexing: is_checked,
        force_loop_bounding: is_checked,
        ..default()
    };
    let pipeline = hlsl::PipelineOptions { entry_point: Some((stage, name.clone())) };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    let name = written.unwrap().entry_point_names.remove(0).unwrap();
    format!("// {}_5_1 {name}\n{text}", stage.to_hlsl_str())
}

/// Writes a `.hlsl` file beside each `.wgsl` file for each of its entry points, but for repeats.
#[test]
#[ignore = "scripts/check-shaders runs it"]
fn the_written_shaders_translate_to_hlsl() {
    let files = fs::read_dir(folder().expect("MOTES_SHADER_DIR is not set")).unwrap();
    let mut paths: Vec<PathBuf> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "wgsl"));
    paths.sort();
    let mut written = HashSet::new();
    for path in paths {
        let module = front::wgsl::parse_str(&fs::read_to_string(&path).unwrap()).unwrap();
        let info = validate(&module);
        for entry_point in &module.entry_points {
            let text = to_hlsl(&module, &info, entry_point);
            if written.insert(FixedHasher.hash_one(&text)) {
                fs::write(path.with_extension(format!("{}.hlsl", entry_point.name)), text).unwrap();
            }
        }
    }
    assert!(!written.is_empty());
}
