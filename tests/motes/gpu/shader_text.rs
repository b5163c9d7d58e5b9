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
    AddressSpace, Block, EntryPoint, Expression, Function, Handle, Module, ShaderStage, Statement,
    TypeInner,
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

/// Whether a function writes to a computed index of a local or private array that is in a struct.
/// Every other compiler accepts that, and FXC does not.
fn indexes_a_member_to_write(module: &Module, function: &Function, block: &Block) -> bool {
    let is_refused = |mut pointer: Handle<Expression>| {
        let mut is_computed = false;
        let root = loop {
            pointer = match function.expressions[pointer] {
                Expression::Access { base, .. } => {
                    is_computed = true;
                    base
                }
                Expression::AccessIndex { base, .. } => base,
                Expression::LocalVariable(local) => break function.local_variables[local].ty,
                Expression::FunctionArgument(nth) => {
                    match module.types[function.arguments[nth as usize].ty].inner {
                        TypeInner::Pointer { base, .. } => break base,
                        _ => return false,
                    }
                }
                Expression::GlobalVariable(global)
                    if module.global_variables[global].space == AddressSpace::Private =>
                {
                    break module.global_variables[global].ty;
                }
                _ => return false,
            };
        };
        is_computed && matches!(module.types[root].inner, TypeInner::Struct { .. })
    };
    let within = |block| indexes_a_member_to_write(module, function, block);
    block.iter().any(|statement| match statement {
        Statement::Store { pointer, .. } => is_refused(*pointer),
        Statement::Block(block) => within(block),
        Statement::If { accept, reject, .. } => within(accept) || within(reject),
        Statement::Loop { body, continuing, .. } => within(body) || within(continuing),
        Statement::Switch { cases, .. } => cases.iter().any(|case| within(&case.body)),
        _ => false,
    })
}

/// The names of the functions that do.
fn refused_by_fxc(module: &Module) -> Vec<&str> {
    let entry_points = module.entry_points.iter().map(|it| &it.function);
    let functions = module.functions.iter().map(|(_, it)| it).chain(entry_points);
    let refused = functions.filter(|it| indexes_a_member_to_write(module, it, &it.body));
    refused.map(|it| it.name.as_deref().unwrap_or_default()).collect()
}

#[test]
fn a_write_that_fxc_refuses_is_found() {
    let text = "struct Held { at: array<f32, 9> }
        fn member(held: ptr<function, Held>, nth: u32) { loop { held.at[nth] = 1.0; break; } }
        fn fixed(held: ptr<function, Held>) { held.at[2] = 1.0; }
        fn bare(all: ptr<function, array<f32, 9>>, nth: u32) { all[nth] = 1.0; }";
    assert_eq!(refused_by_fxc(&front::wgsl::parse_str(text).unwrap()), ["member"]);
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
        let module = front::wgsl::parse_str(&text).unwrap();
        assert_eq!(refused_by_fxc(&module), [""; 0], "in {path}");
        entry_points += module.entry_points.len();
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
