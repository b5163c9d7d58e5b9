//! The variants of the drawing shaders, as the WGSL that Bevy hands to a browser.
//!
//! Looks and cameras have too many mixes to compose them all, so the test takes enough for every
//! line of every shader to be in one, and for pairs of definitions to be on and off together. If
//! `MOTES_SHADER_DIR` names a folder, it writes them there for other compilers to check.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    env, fs,
    path::PathBuf,
    thread::sleep,
};

use bevy::{
    camera::{CompositingSpace, Hdr},
    core_pipeline::{oit::OrderIndependentTransparencySettings, prepass::*},
    material::descriptor::PipelineDescriptor,
    pbr::{ContactShadows, ScreenSpaceAmbientOcclusion},
    render::{Extract, Render, RenderApp, RenderSystems, render_resource::*},
    shader::{
        ShaderCache, ShaderCacheError, ShaderCacheSource, ShaderDefVal, ShaderImport,
        ValidateShader,
    },
};
use bevy_motes::{ParticleAtlas, ParticleMesh, ParticleTexture, scenes::Scene};
use motes_core::random::mix;
use wgpu::naga;

use super::*;

/// One stage of a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Variant {
    shader: AssetId<Shader>,
    defs: Vec<ShaderDefVal>,
}

impl Variant {
    fn defines(&self, name: &str) -> bool {
        self.defs.iter().any(|def| matches!(def, ShaderDefVal::Bool(own, true) if own == name))
    }
}

/// An app with WebGPU's limits, whose pipelines are described and never compiled.
fn studio_without_shaders() -> Studio {
    #[derive(Resource, Default)]
    struct Loaded(Vec<AssetId<Shader>>);

    // The GPU back end needs the feature, and ambient occlusion the textures.
    let settings = WgpuSettings {
        priority: WgpuSettingsPriority::WebGPU,
        features: WgpuSettings::default().features | WgpuFeatures::INDIRECT_FIRST_INSTANCE,
        limits: WgpuLimits { max_storage_textures_per_shader_stage: 8, ..default() },
        ..default()
    };
    let render_creation = settings.into();
    let render =
        RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() };
    let mut app = Studio::bare(offscreen::plugins().set(render));
    let list = |shaders: Extract<Res<Assets<Shader>>>, mut loaded: ResMut<Loaded>| {
        loaded.0 = shaders.ids().collect();
    };
    let remove = |loaded: Res<Loaded>, mut cache: ResMut<PipelineCache>| {
        loaded.0.iter().for_each(|&shader| cache.remove_shader(shader));
    };
    app.sub_app_mut(RenderApp)
        .init_resource::<Loaded>()
        .add_systems(ExtractSchedule, list)
        .add_systems(Render, remove.in_set(RenderSystems::PrepareViews));
    Studio(Sim::of(app, 60.0))
}

fn add_cameras(studio: &mut Studio) {
    let (lens, fog) = (Camera3d::default(), DistanceFog::default());
    let oit = OrderIndependentTransparencySettings::default();
    studio.view((Camera2d, CompositingSpace::Srgb, Tonemapping::Reinhard));
    studio.view((Camera2d, CompositingSpace::Oklab, Hdr));
    studio.view((Camera2d, Hdr));
    studio.view((lens.clone(), Tonemapping::TonyMcMapface, DebandDither::Enabled, Msaa::Sample4));
    studio.view((lens.clone(), Hdr, Msaa::Sample4, DepthPrepass, fog.clone()));
    studio.view((lens.clone(), Hdr, DepthPrepass, MotionVectorPrepass, oit, fog));
    studio.view((lens.clone(), oit, NormalPrepass, MotionVectorPrepass));
    studio.view((lens.clone(), ScreenSpaceAmbientOcclusion::default(), ContactShadows::default()));
    studio.view((lens, DepthPrepass, DeferredPrepass));
    studio.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() });
}

fn picker(mut state: u32) -> impl FnMut(&[&'static str]) -> &'static str {
    move |options| {
        state = mix(state.wrapping_add(0x9e37_79b9));
        options[state as usize % options.len()]
    }
}

/// A shader that uses all that one can.
const GREEDY: &str = "fn move_vertex(sprite: Sprite) -> vec3f { return sprite.position + sprite.values[0]; }
    fn shade(sprite: Sprite) -> vec4f {
        return sample_texture(3u, sprite.uv) * scene_color(sprite.screen).r * scene_depth(sprite.screen);
    }";

/// One that is drawn in the prepasses too, since it does not read the scene.
const MOVER: &str = "fn move_vertex(sprite: Sprite) -> vec3f { return sprite.position * 2.0; }
    fn shade(sprite: Sprite) -> vec4f { return sprite.color; }";

/// Random fields of those that every look has.
fn random_shading(seed: u32) -> String {
    let mut pick = picker(!seed);
    let fields = [
        r#"shader: "shaders/arcane.wgsl","#,
        "cutoff: 0.3,",
        "scroll: (1, 0),",
        "normal_map: Noise,",
        "mask: Noise,",
        "erosion: Noise,",
        "distortion: Noise,",
        "refraction: 0.1,",
        "shadows: true,",
    ];
    let mut own = fields.map(|field| pick(&[field, "", "", ""]));
    if pick(&["greedy", "", "", "", "", ""]) == "greedy" {
        own[0] = r#"shader: "greedy.wgsl", textures: ["pictures/stone.png", "pictures/stone.png", "pictures/stone.png", "pictures/stone.png"],"#;
    }
    own.concat()
}

fn random_solid(seed: u32) -> String {
    let mut pick = picker(seed);
    format!(
        "Solid({}, texture: {}, blend: {}, facing: {}, lit: {}, tumble: {}, soft: {}, {})",
        pick(&["shape: Sphere", "shape: Cube", "shape: Ring", "shapes: [Cube, Cone]"]),
        pick(&["Square", "Square", "Glow", "Smoke"]),
        pick(&["Opaque", "Opaque", "Alpha", "Add"]),
        pick(&["Free", "Free", "Camera", "Velocity(0.1)", "Surface"]),
        pick(&["true", "true", "false"]),
        pick(&["false", "true"]),
        pick(&["0", "1"]),
        random_shading(seed),
    )
}

/// A billboard or a ribbon with random options.
fn random_sprite(seed: u32) -> String {
    let mut pick = picker(seed);
    let shapes = ["Square", "Disc", "Triangle", "Glow", "Spark", "Smoke", "Flame"];
    format!(
        "{}shape: {}, blend: {}, facing: {}, lit: {}, soft: {}, near_fade: {}, {})",
        pick(&["Billboard(", "Billboard(flip: (1, 0), snap: 1, ", "Ribbon("]),
        pick(&shapes),
        pick(&["Opaque", "Opaque", "Alpha", "Add", "Premultiplied", "Multiply"]),
        pick(&["Camera", "Velocity(0.1)", "Surface", "Free"]),
        pick(&["false", "false", "true"]),
        pick(&["0", "1"]),
        pick(&["0", "1"]),
        random_shading(seed),
    )
}

fn add_looks(studio: &mut Studio) {
    let greedy = r#"Billboard(blend: Opaque, shader: "greedy.wgsl")"#;
    let moved = &greedy.replace("greedy", "mover");
    let usual =
        ["Solid", "Solid(Cube)", "Solid(shape: Cube, tumble: true)", "Billboard", greedy, moved];
    let usual = usual.into_iter().flat_map(|look| [look; 4]).map(String::from);
    let random = (0..160).map(random_sprite).chain((0..90).map(random_solid));
    for (nth, look) in usual.chain(random).enumerate() {
        let space = ["World", "Local"][nth % 2];
        let varied = ["", "", "hue: (0, 9), orientation: (9, 0, 0),"][nth % 3];
        let text = one_emitter(&format!("rate: 1, space: {space}, {varied} look: {look}"));
        let own = |path: &str| if path == "mover.wgsl" { MOVER } else { GREEDY };
        let file = |path: &str| Scene::file(path).map(Vec::from).or(Ok(own(path).into()));
        let handle =
            studio.add(EffectAsset::from_bytes("a.effect.ron", text.as_bytes(), file).unwrap());
        let effect = studio.spawn(ParticleEffect(handle));
        studio.change(effect, [Backend::Cpu, Backend::Gpu][nth / 2 % 2]);
    }
    studio.play_file("(cloths: [(look: Springs)])");
    add_given_looks(studio);
}

/// Looks that take something from the game: an atlas, a mesh with colours, and a material with every map.
fn add_given_looks(studio: &mut Studio) {
    let world = studio.world_mut();
    let image = world.add_asset(Image::default());
    let layout = world.add_asset(TextureAtlasLayout::from_grid(UVec2::ONE, 2, 1, None, None));
    let material = world.add_asset(StandardMaterial {
        emissive_texture: Some(image.clone()),
        metallic_roughness_texture: Some(image.clone()),
        occlusion_texture: Some(image.clone()),
        normal_map_texture: Some(image.clone()),
        ..image.clone().into()
    });
    let mut mesh = Mesh::from(Rectangle::default());
    mesh.remove_attribute(Mesh::ATTRIBUTE_NORMAL);
    mesh.remove_attribute(Mesh::ATTRIBUTE_UV_0);
    let mesh =
        world.add_asset(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![[1.0; 4]; 4]));
    let emitter = Emitter { rate: 1.0, ..default() };
    studio.spawn((
        emitter.clone(),
        Billboard::default(),
        ParticleTexture(image),
        ParticleAtlas(layout),
    ));
    studio.spawn((emitter.clone(), Solid::default(), MeshMaterial3d::<StandardMaterial>(material)));
    studio.spawn((emitter, Solid::default(), ParticleMesh(mesh)));
}

/// Both stages of every pipeline that Motes has asked for.
fn described(studio: &Studio) -> Vec<Variant> {
    let mut variants = Vec::new();
    for pipeline in studio.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines() {
        if let PipelineDescriptor::RenderPipelineDescriptor(own) = &pipeline.descriptor
            && own.label.as_deref() == Some("motes")
        {
            let fragment = own.fragment.iter().map(|stage| (&stage.shader, &stage.shader_defs));
            for (shader, defs) in fragment.chain([(&own.vertex.shader, &own.vertex.shader_defs)]) {
                variants.push(Variant { shader: shader.id(), defs: defs.clone() });
            }
        }
    }
    variants
}

/// The `#ifdef`s of one file: for each branch, its line and the definitions that it needs on or off.
fn branches(source: &str) -> Vec<(usize, Vec<(&str, bool)>)> {
    let (mut open, mut all) = (Vec::<Vec<(&str, bool)>>::new(), Vec::new());
    for (line, text) in (1..).zip(source.lines()) {
        let words: Vec<_> = text.split_whitespace().collect();
        match words[..] {
            [test @ ("#ifdef" | "#ifndef"), name] => open.push(vec![(name, test == "#ifdef")]),
            ["#else", ref next @ ..] => {
                let chain = open.last_mut().unwrap();
                chain.last_mut().unwrap().1 ^= true;
                if let [test, name] = *next {
                    chain.push((name, test == "ifdef"));
                }
            }
            ["#endif"] => {
                open.pop();
                continue;
            }
            _ => continue,
        }
        all.push((line, open.concat()));
    }
    all
}

/// A shader, and the modules of Motes that it imports.
fn files_of<'a>(shader: &'a Shader, all: &'a Assets<Shader>) -> BTreeMap<&'a str, &'a Shader> {
    let mut files = BTreeMap::from([(shader.path.as_str(), shader)]);
    for (_, other) in all.iter().filter(|(_, other)| other.path.contains("motes_render")) {
        if shader.imports.contains(&other.import_path) {
            files.extend(files_of(other, all));
        }
    }
    files
}

/// A few of one shader's variants, which between them meet every condition that any of them does.
fn cover<'a>(variants: &[&'a Variant], conditions: &[Vec<(&str, bool)>]) -> Vec<&'a Variant> {
    let names: BTreeSet<_> = conditions.iter().flatten().map(|&(name, _)| name).collect();
    let bit = |name| 1u128 << names.iter().position(|&other| other == name).unwrap();
    let mut left: Vec<(u128, u128)> = Vec::new();
    for condition in conditions {
        let add = |(mask, on), &(name, is_on)| (mask | bit(name), on | (bit(name) * is_on as u128));
        left.push(condition.iter().fold((0, 0), add));
    }
    let defined = |it: &Variant| names.iter().filter(|n| it.defines(n)).map(|n| bit(n)).sum();
    let distinct: BTreeMap<u128, _> = variants.iter().map(|&it| (defined(it), it)).collect();

    let mut chosen = Vec::new();
    loop {
        let gain = |defs: u128| left.iter().filter(|&&(mask, on)| defs & mask == on).count();
        let (&defs, &best) = distinct.iter().max_by_key(|&(&defs, _)| gain(defs)).unwrap();
        if gain(defs) == 0 {
            return chosen;
        }
        chosen.push(best);
        left.retain(|&(mask, on)| defs & mask != on);
    }
}

/// Every way for two of some definitions to be on and off.
fn pairs<'a>(names: &BTreeSet<&'a str>) -> Vec<Vec<(&'a str, bool)>> {
    let each: Vec<_> = names.iter().flat_map(|&name| [(name, true), (name, false)]).collect();
    let with =
        |a: (&'a str, bool)| each.iter().filter(move |b| a.0 < b.0).map(move |&b| vec![a, b]);
    each.iter().copied().flat_map(with).collect()
}

fn to_wgsl(
    _: &(),
    source: ShaderCacheSource,
    _: &ValidateShader,
) -> Result<String, ShaderCacheError> {
    let ShaderCacheSource::Naga(module) = source else { panic!("expected a composed module") };
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), default());
    let info = validator
        .validate(&module)
        .map_err(|error| ShaderCacheError::CreateShaderModule(format!("{error:?}")))?;
    Ok(naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
        .unwrap())
}

fn composer(shaders: &Assets<Shader>) -> ShaderCache<String, ()> {
    let mut cache = ShaderCache::new((), default(), DownlevelFlags::all(), to_wgsl);
    let bindings = WgpuLimits::default().max_storage_buffers_per_shader_stage;
    let global = ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), bindings);
    for (id, shader) in shaders.iter() {
        let mut shader = shader.clone();
        shader.shader_defs.push(global.clone());
        cache.set_shader(id, shader);
    }
    cache
}

/// Runs frames until every shader that the variants need has loaded.
fn load_shaders(studio: &mut Studio, variants: &[Variant]) {
    fn is_whole(shader: &Shader, all: &Assets<Shader>) -> bool {
        let find = |import: &ShaderImport| {
            all.iter().map(|(_, it)| it).find(|it| it.import_path == *import)
        };
        shader.imports.iter().all(|import| find(import).is_some_and(|it| is_whole(it, all)))
    }
    let roots: HashSet<_> = variants.iter().map(|variant| variant.shader).collect();
    for _ in 0..500 {
        let all = studio.world().resource::<Assets<Shader>>();
        if roots.iter().all(|&root| all.get(root).is_some_and(|it| is_whole(it, all))) {
            return;
        }
        sleep(Duration::from_millis(20));
        studio.frame();
    }
    panic!("a shader never loaded");
}

#[test]
fn every_shader_that_draws_is_valid_wgsl() {
    let mut studio = studio_without_shaders();
    add_cameras(&mut studio);
    add_looks(&mut studio);
    studio.run(4.0 / 60.0);
    // Without motion vectors, opaque looks have narrower instances.
    for camera in studio.all::<MotionVectorPrepass>() {
        studio.world_mut().entity_mut(camera).remove::<MotionVectorPrepass>();
    }
    studio.run(2.0 / 60.0);
    let variants = described(&studio);
    load_shaders(&mut studio, &variants);

    let folder = env::var_os("MOTES_SHADER_DIR").map(PathBuf::from);
    let shaders = studio.world().resource::<Assets<Shader>>();
    let mut composer = composer(shaders);
    let (mut reached, mut written) = (BTreeMap::new(), HashSet::new());
    for (id, shader) in shaders.iter() {
        let own: Vec<_> = variants.iter().filter(|variant| variant.shader == id).collect();
        if own.is_empty() {
            continue;
        }
        let files = files_of(shader, shaders);
        let all_branches = || files.iter().map(|(path, it)| (path, branches(it.source.as_str())));
        let mut conditions: Vec<_> = all_branches().flat_map(|it| it.1).map(|it| it.1).collect();
        conditions.extend(pairs(&conditions.iter().flatten().map(|it| it.0).collect()));
        let chosen = cover(&own, &conditions);

        for (path, branches) in all_branches().filter(|(path, _)| path.contains("motes_render")) {
            for (line, needs) in branches {
                let meets = |it: &&Variant| needs.iter().all(|&(name, on)| it.defines(name) == on);
                // These files are pasted into a custom shader, which alone has these definitions. Only a
                // build for a browser has `WEBGL2`.
                let is_pasted = path.ends_with("fragment.wgsl") || path.ends_with("vertex.wgsl");
                let is_custom = |&(name, on): &(&str, bool)| {
                    on && (["CUSTOM", "MOVES_VERTICES"].contains(&name)
                        || name.starts_with("USES_"))
                };
                let is_met = chosen.iter().any(meets)
                    || (is_pasted && needs.iter().any(is_custom))
                    || needs.contains(&("WEBGL2", true));
                *reached.entry(format!("{path}:{line}")).or_insert(false) |= is_met;
            }
        }
        let stem = shader.path.rsplit('/').next().unwrap().split('.').next().unwrap();
        for (nth, variant) in chosen.iter().enumerate() {
            let wgsl = composer.get(0, id, &variant.defs).unwrap_or_else(|error| match error {
                ShaderCacheError::ProcessShaderError(error) => {
                    panic!("{}\n{:?}", error.emit_to_string(&composer.composer), variant.defs)
                }
                other => panic!("{}: {other}\n{:?}", shader.path, variant.defs),
            });
            naga::front::wgsl::parse_str(&wgsl).unwrap();
            if let Some(folder) = &folder
                && written.insert(wgsl.clone())
            {
                let text = format!("{wgsl}\n// {:?}\n", variant.defs);
                fs::create_dir_all(folder).unwrap();
                fs::write(folder.join(format!("draw-{stem}-{nth}.wgsl")), text).unwrap();
            }
        }
    }
    let missed: Vec<_> = reached.iter().filter(|(_, is_met)| !**is_met).map(|it| it.0).collect();
    assert!(reached.len() > 50 && missed.is_empty(), "no variant has these branches: {missed:#?}");
}
