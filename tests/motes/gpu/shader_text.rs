//! Writes shaders as the text that wgpu gives to other compilers, for `scripts/check-shaders`.

use std::{
    collections::HashSet,
    env, fs,
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use bevy::{
    platform::hash::FixedHasher,
    prelude::*,
    render::{
        RenderApp,
        render_resource::{PipelineCache, PipelineDescriptor},
        renderer::{RenderAdapter, RenderDevice},
    },
    shader::{ShaderCache, ShaderCacheSource, ShaderDefVal, ValidateShader},
};
use wgpu::naga::{
    Module, ShaderStage,
    back::{hlsl, pipeline_constants::process_overrides, wgsl},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

/// A shader with its imports and its defs.
struct Composed {
    module: Module,
    info: ModuleInfo,
    /// Whether wgpu adds bounds checks and loop limits to it.
    is_checked: bool,
}

/// Translates the shaders of all of Motes's pipelines in an app: to WGSL as for a browser, and to HLSL
/// as for Direct3D 12. They are written to `$MOTES_SHADER_DIR`, if that is set, under names that start
/// with `prefix`. Returns how many different modules there are.
pub fn write_shaders(app: &App, prefix: &str) -> usize {
    let folder = env::var_os("MOTES_SHADER_DIR").map(PathBuf::from);
    let mut shaders = shader_cache(app.world());
    let (mut modules, mut entry_points) = (HashSet::new(), HashSet::new());
    for pipeline in app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines() {
        for (stage, shader, defs, entry_point) in stages(&pipeline.descriptor) {
            let composed = shaders.get(0, shader, defs).expect("a pipeline's shader is loaded");
            let Composed { module, info, .. } = &*composed;
            let text = wgsl::write_string(module, info, wgsl::WriterFlags::empty()).unwrap();
            let mut own = module.entry_points.iter().filter(|it| it.stage == stage);
            let entry_point = entry_point.unwrap_or_else(|| &own.next().unwrap().name);

            let hash = FixedHasher.hash_one(&text);
            let is_new_module = modules.insert(hash);
            let Some(folder) = &folder else { continue };
            let name = format!("{prefix}-{entry_point}");
            if is_new_module {
                write(folder, &name, "wgsl", &text);
            }
            if entry_points.insert((hash, entry_point.to_owned())) {
                write(folder, &name, "hlsl", &to_hlsl(&composed, stage, entry_point));
            }
        }
    }
    modules.len()
}

/// A file's name has a hash of its text, so no text is checked twice.
fn write(folder: &Path, name: &str, extension: &str, text: &str) {
    let hash = FixedHasher.hash_one(text);
    fs::write(folder.join(format!("{name}-{hash:016x}.{extension}")), text).unwrap();
}

/// A cache like the renderer's, which keeps the modules that it composes.
fn shader_cache(world: &World) -> ShaderCache<Composed, ()> {
    let device = world.resource::<RenderDevice>();
    let downlevel = world.resource::<RenderAdapter>().get_downlevel_capabilities().flags;
    let mut cache = ShaderCache::new((), device.features(), downlevel, |(), source, checks| {
        let ShaderCacheSource::Naga(module) = source else { panic!("the shader is not WGSL") };
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        let info = validator.validate(&module).unwrap();
        Ok(Composed { module, info, is_checked: matches!(checks, ValidateShader::Enabled) })
    });
    let bindings = device.limits().max_storage_buffers_per_shader_stage;
    for (id, shader) in world.resource::<Assets<Shader>>().iter() {
        let mut shader = shader.clone();
        let name = "AVAILABLE_STORAGE_BUFFER_BINDINGS".into();
        shader.shader_defs.push(ShaderDefVal::UInt(name, bindings));
        cache.set_shader(id, shader);
    }
    cache
}

type Stage<'a> = (ShaderStage, AssetId<Shader>, &'a [ShaderDefVal], Option<&'a str>);

/// The stages of a pipeline, or none if it is not one of Motes's.
fn stages(descriptor: &PipelineDescriptor) -> Vec<Stage<'_>> {
    macro_rules! stage {
        ($kind:ident, $state:expr) => {{
            let entry_point = $state.entry_point.as_deref();
            (ShaderStage::$kind, $state.shader.id(), &$state.shader_defs[..], entry_point)
        }};
    }
    let (label, stages) = match descriptor {
        PipelineDescriptor::ComputePipelineDescriptor(it) => (&it.label, vec![stage!(Compute, it)]),
        PipelineDescriptor::RenderPipelineDescriptor(it) => {
            let fragment = it.fragment.as_ref().map(|fragment| stage!(Fragment, fragment));
            (&it.label, [stage!(Vertex, it.vertex)].into_iter().chain(fragment).collect())
        }
    };
    if label.as_ref().is_some_and(|label| label.starts_with("motes")) { stages } else { Vec::new() }
}

/// The HLSL of one entry point. Its first line is a comment with the profile and the function's name.
fn to_hlsl(composed: &Composed, stage: ShaderStage, entry_point: &str) -> String {
    let Composed { module, info, is_checked } = composed;
    let (module, info) =
        process_overrides(module, info, Some((stage, entry_point)), &default()).unwrap();

    // As wgpu does, this gives each binding a register of its own.
    let bindings = module.global_variables.iter().filter_map(|(_, global)| global.binding);
    let target = |space, register| hlsl::BindTarget { space, register, ..default() };
    let options = hlsl::Options {
        binding_map: bindings.zip(0..).map(|(binding, nth)| (binding, target(0, nth))).collect(),
        special_constants_binding: Some(target(9, 0)),
        restrict_indexing: *is_checked,
        force_loop_bounding: *is_checked,
        ..default()
    };
    let pipeline = hlsl::PipelineOptions { entry_point: Some((stage, entry_point.into())) };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    let name = written.unwrap().entry_point_names.remove(0).unwrap();
    let kind = match stage {
        ShaderStage::Vertex => "vs",
        ShaderStage::Fragment => "ps",
        _ => "cs",
    };
    format!("// {kind}_5_1 {name}\n{text}")
}
