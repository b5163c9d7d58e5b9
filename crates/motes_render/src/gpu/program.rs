//! The shaders of a look: their files, their definitions and their vertex layouts.

use bevy::{
    asset::{embedded_asset, load_embedded_asset, uuid::Uuid},
    mesh::VertexBufferLayout,
    prelude::*,
    render::render_resource::{VertexFormat, VertexStepMode},
    shader::load_shader_library,
};
use motes_core::{Wgsl, effect::Blend};

use crate::scene::key::{Figure, Frames, Geometry, Variant};

pub(super) fn register(app: &mut App) {
    load_shader_library!(app, "shaders/particle.wgsl");
    load_shader_library!(app, "shaders/output.wgsl");
    load_shader_library!(app, "shaders/paint.wgsl");
    load_shader_library!(app, "shaders/varyings.wgsl");
    embedded_asset!(app, "shaders/sprite.wgsl");
    embedded_asset!(app, "shaders/ribbon.wgsl");
    embedded_asset!(app, "shaders/fragment.wgsl");
    embedded_asset!(app, "shaders/solid.wgsl");
    embedded_asset!(app, "shaders/line.wgsl");
}

/// The asset that holds the custom shader with this fingerprint.
pub(crate) fn custom_handle(fingerprint: u64) -> Handle<Shader> {
    Uuid::from_u64_pair(u64::from_be_bytes(*b"motes fs"), fingerprint).into()
}

/// A game's `shade` function, with what it may use and the entry point that calls it.
pub(crate) fn custom_shader(wgsl: &Wgsl) -> Option<Shader> {
    let (source, fingerprint) = (wgsl.source()?, wgsl.fingerprint()?);
    let whole = [source, Wgsl::PRELUDE, include_str!("shaders/fragment.wgsl")].join("\n");
    Some(Shader::from_wgsl(whole, format!("{} ({fingerprint:x})", wgsl.path().unwrap_or("shader"))))
}

pub(super) struct Shaders {
    sprite: Handle<Shader>,
    ribbon: Handle<Shader>,
    fragment: Handle<Shader>,
    solid: Handle<Shader>,
    line: Handle<Shader>,
}

impl Shaders {
    pub fn load(world: &World) -> Self {
        Self {
            sprite: load_embedded_asset!(world, "shaders/sprite.wgsl"),
            ribbon: load_embedded_asset!(world, "shaders/ribbon.wgsl"),
            fragment: load_embedded_asset!(world, "shaders/fragment.wgsl"),
            solid: load_embedded_asset!(world, "shaders/solid.wgsl"),
            line: load_embedded_asset!(world, "shaders/line.wgsl"),
        }
    }

    /// The vertex shader and the fragment shader.
    pub fn of(&self, program: &Variant) -> [Handle<Shader>; 2] {
        let painted = program.shader.map_or_else(|| self.fragment.clone(), custom_handle);
        match program.figure {
            Figure::Line => [self.line.clone(), self.line.clone()],
            Figure::Sphere | Figure::Mesh => [self.solid.clone(), self.solid.clone()],
            _ if program.is_ribbon() => [self.ribbon.clone(), painted],
            _ => [self.sprite.clone(), painted],
        }
    }
}

/// The shader definitions that select a look. `in_scene` is whether the pass has lights and depth.
pub(super) fn definitions(program: &Variant, in_scene: bool) -> impl Iterator<Item = &'static str> {
    let figure = match program.figure {
        Figure::Square => "SQUARE",
        Figure::Disc => "DISC",
        Figure::Triangle => "TRIANGLE",
        Figure::Glow => "GLOW",
        Figure::Texture => "TEXTURE",
        Figure::Sphere => "SPHERE",
        Figure::Mesh => "MESH",
        Figure::Line => "LINE",
    };
    let blend = match program.blend {
        Blend::Opaque => "MOTES_OPAQUE",
        Blend::Add => "MOTES_ADD",
        Blend::Premultiplied => "MOTES_PREMULTIPLIED",
        Blend::Multiply => "MOTES_MULTIPLY",
        _ => "MOTES_ALPHA",
    };
    let geometry = match program.geometry {
        Geometry::Plain => "PLAIN",
        Geometry::Streak => "STREAK",
        Geometry::OnSurface => "ON_SURFACE",
        Geometry::Tumbling => "TUMBLING",
        Geometry::Ribbon => "TURNING_RIBBON",
        Geometry::FixedRibbon => "FIXED_RIBBON",
    };
    let lit = program.lit && in_scene;
    let options = [
        ("DETAILED", program.is_detailed()),
        ("LOCAL", program.is_local),
        ("PULLED", program.is_pulled()),
        ("RIBBON", program.is_ribbon()),
        ("FLIPBOOK", program.frames != Frames::One),
        ("BLEND_FRAMES", program.frames == Frames::Blended),
        ("FADES_NEAR", program.fades_near),
        ("CUSTOM", program.shader.is_some()),
        ("SOFT", program.soft && in_scene),
        ("LIT", lit),
        ("STANDARD_MATERIAL_DIFFUSE_TRANSMISSION", lit),
        ("NEEDS_WORLD", lit || program.shader.is_some()),
    ];
    let chosen = options.into_iter().filter_map(|(name, on)| on.then_some(name));
    [figure, blend, geometry].into_iter().chain(chosen)
}

/// The layout of the instances that `pack` writes. A ribbon reads the buffer twice, one point apart.
pub(super) fn instance_layouts(program: &Variant) -> Vec<VertexBufferLayout> {
    use VertexFormat::*;
    let formats = [Float32x4, Float32x2, Unorm8x4, Uint32, Float32x4, Float32x4];
    let used = formats.into_iter().take(if program.is_detailed() { 6 } else { 4 });
    let own = VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, used);
    let next = program.is_ribbon().then(|| own.clone().offset_locations_by(6));
    [own].into_iter().chain(next).filter(|_| !program.is_pulled()).collect()
}
