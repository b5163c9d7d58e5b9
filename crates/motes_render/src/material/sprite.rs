//! The sprite material: a shape or a texture on a flat surface, which can be blended, animated, lit
//! and faded.
//!
//! A look's vertex shader returns `varyings::describe(..)`. `paint.wgsl` colours the pixels, and
//! `fragment.wgsl` is the entry point.

use bevy::{asset::load_embedded_asset, prelude::*};
use motes_core::effect::{Billboard, Blend, DrawOrder, Facing, Flipbook, FrameRate, SpriteShape};

use super::custom::CustomShader;
use crate::{
    appearance::look::Description,
    library::{LookAssets, Sheet},
    pass::Pass,
    table::Style,
};

/// On an emitter with a `Billboard` or a `Ribbon`: draws this image in place of its shape.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, Clone, Default, PartialEq)]
pub struct ParticleTexture(pub Handle<Image>);

/// The material's part of a pipeline key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SpriteKey {
    pub blend: Blend,
    figure: Figure,
    animation: Animation,
    is_lit: bool,
    is_soft: bool,
    fades_near: bool,
    shader: Option<CustomShader>,
}

/// What the pixels show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Figure {
    Square,
    Disc,
    Triangle,
    Glow,
    Texture,
}

/// How a flipbook goes from one frame to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Animation {
    None,
    Stepped,
    Crossfaded,
}

impl SpriteKey {
    /// Whether the shaders read each particle's age or random number.
    pub fn needs_details(&self) -> bool {
        self.animation != Animation::None || self.shader.is_some()
    }

    pub fn has_shader(&self) -> bool {
        self.shader.is_some()
    }

    pub fn fragment_shader(&self, server: &AssetServer) -> Handle<Shader> {
        match self.shader {
            Some(custom) => custom.handle(),
            None => load_embedded_asset!(server, "fragment.wgsl"),
        }
    }

    pub fn shader_defs(&self, pass: Pass) -> Vec<&'static str> {
        let mut defs = vec![match self.figure {
            Figure::Square => "SQUARE",
            Figure::Disc => "DISC",
            Figure::Triangle => "TRIANGLE",
            Figure::Glow => "GLOW",
            Figure::Texture => "TEXTURE",
        }];
        match self.animation {
            Animation::None => {}
            Animation::Stepped => defs.push("FLIPBOOK"),
            Animation::Crossfaded => defs.extend(["FLIPBOOK", "BLEND_FRAMES"]),
        }
        let is_lit = self.is_lit && pass.is_main_3d();
        if is_lit {
            defs.extend(["LIT", "STANDARD_MATERIAL_DIFFUSE_TRANSMISSION"]);
        }
        if self.is_soft && pass.is_main_3d() {
            defs.push("SOFT");
        }
        if self.fades_near {
            defs.push("FADES_NEAR");
        }
        if self.shader.is_some() {
            defs.push("CUSTOM");
        }
        if is_lit || self.shader.is_some() || pass.has_fog() || pass.writes_motion() {
            defs.push("NEEDS_WORLD");
        }
        defs
    }
}

/// The material, resolved from its settings.
pub(crate) struct SpriteMaterial {
    pub key: SpriteKey,
    /// The width of one frame of the texture over its height. It is 1 without a texture.
    pub aspect: f32,
    /// The material's part of the style, for the look to add to.
    pub style: Style,
    /// Likewise of the rest of the description.
    pub description: Description,
}

impl SpriteMaterial {
    /// Reads the fields of a `Billboard` that say how its pixels are coloured.
    pub fn new(
        settings: &Billboard,
        given: Option<&ParticleTexture>,
        assets: &mut LookAssets,
    ) -> Self {
        let flipbook = if given.is_some() { settings.flipbook } else { flipbook_of(settings) };
        let grid = uvec2(flipbook.columns, flipbook.rows);
        let sheet = Sheet { grid, is_premultiplied: settings.blend == Blend::Premultiplied };
        let texture = match given {
            Some(given) => Some(given.0.clone()),
            None => assets.sheet(&settings.shape, sheet),
        };
        let image = texture.as_ref().and_then(|texture| assets.images.get(texture));
        let frame_size = match &texture {
            Some(_) => image.map(|image| image.size_f32() / grid.as_vec2()),
            None => Some(Vec2::ONE),
        };
        let last_level = image.map(|image| match given {
            Some(_) => sheet.last_aligned_level(image),
            None => sheet.last_level(image),
        });
        let figure = match &settings.shape {
            _ if texture.is_some() => Figure::Texture,
            SpriteShape::Square => Figure::Square,
            SpriteShape::Triangle => Figure::Triangle,
            SpriteShape::Disc(_) => Figure::Disc,
            _ => Figure::Glow,
        };
        let animation = if texture.is_none() || grid == UVec2::ONE {
            Animation::None
        } else if flipbook.crossfade && flipbook.play != FrameRate::PerSecond(0.0) {
            Animation::Crossfaded
        } else {
            Animation::Stepped
        };
        // What lies on a surface would fade away altogether.
        let can_be_soft = settings.blend != Blend::Opaque && settings.facing != Facing::Surface;
        let key = SpriteKey {
            blend: settings.blend,
            figure,
            animation,
            is_lit: settings.lit,
            is_soft: settings.soft > 0.0 && can_be_soft,
            fades_near: settings.near_fade > 0.0,
            shader: CustomShader::add(&settings.shader, &mut assets.shaders),
        };
        let order = match settings.blend {
            // These blends commute, so the cheapest order will do.
            Blend::Add | Blend::Multiply => DrawOrder::YoungOnTop,
            _ => settings.order,
        };
        let material = texels(settings, &flipbook, last_level);
        Self {
            key,
            aspect: frame_size.map_or(1.0, |size| size.x / size.y.max(1e-3)),
            style: Style { brightness: settings.brightness, material, ..default() },
            description: Description {
                texture,
                is_loading: frame_size.is_none(),
                order,
                ..default()
            },
        }
    }
}

/// The material's texels, which `varyings.wgsl` names and reads. `last_level` is that of a texture's
/// mipmaps that keeps its frames apart.
fn texels(settings: &Billboard, flipbook: &Flipbook, last_level: Option<u32>) -> [Vec4; 3] {
    let (outline_width, outline_or_level) = match (&settings.shape, last_level) {
        (_, Some(level)) => (0.0, Vec4::X * level as f32),
        (SpriteShape::Disc(disc), _) => (disc.outline, disc.outline_color.to_linear().to_vec4()),
        _ => (0.0, Vec4::ZERO),
    };
    let Flipbook { columns, rows, frames, play, random_start, .. } = *flipbook;
    let frames = if frames == 0 { columns * rows } else { frames };
    let rate = if let FrameRate::PerSecond(rate) = play { rate } else { -1.0 };
    [
        Vec4::new(settings.soft, settings.near_fade, outline_width, random_start.into()),
        outline_or_level,
        uvec3(columns, rows, frames).as_vec3().extend(rate),
    ]
}

/// A built-in sheet has its own grid, and its own way of playing unless the settings give one.
fn flipbook_of(settings: &Billboard) -> Flipbook {
    let (columns, rows, rate) = match settings.shape {
        SpriteShape::Smoke => (2, 2, 0.0),
        SpriteShape::Flame => (8, 4, 30.0),
        _ => return settings.flipbook,
    };
    let own = Flipbook { play: FrameRate::PerSecond(rate), random_start: true, ..default() };
    let chosen = if settings.flipbook == default() { own } else { settings.flipbook };
    Flipbook { columns, rows, frames: 0, ..chosen }
}
