//! A look's own shape or texture, and where its frames lie.

use bevy::prelude::*;
use motes_core::effect::{
    Billboard, Blend, Flipbook, FrameRate, PixelRect, SpriteShape, TextureFilter,
};

use super::key::Features;
use crate::{
    appearance::given::GivenItem,
    library::{Content, LookAssets, Sheet},
};

/// The look's own shape or texture, and its frames.
pub(super) struct Figure {
    pub image: Option<Handle<Image>>,
    pub grid: UVec2,
    pub features: Features,
    /// In pixels, of the first frame.
    pub frame_size: Vec2,
    /// An atlas's frames, as fractions of the image.
    pub frames: Vec<Rect>,
    /// The texels `OUTLINE_COLOR` and `SHEET`, and the numbers that go with those.
    pub texels: [Vec4; 2],
    pub outline_width: f32,
    pub first_frame: u32,
    pub starts_at_random: bool,
}

impl Figure {
    pub fn new(settings: &Billboard, given: &GivenItem, assets: &mut LookAssets) -> Self {
        let is_given = given.texture.is_some();
        let flipbook = if is_given { settings.flipbook } else { flipbook_of(settings) };
        let atlas =
            given.atlas.as_ref().and_then(|it| assets.atlas(&it.0)).map(|it| it.textures.clone());
        let is_grid = atlas.is_none() && flipbook.region == default();
        let content = if settings.blend == Blend::Premultiplied {
            Content::Premultiplied
        } else {
            Content::Color
        };
        let sheet = Sheet {
            grid: if is_grid { uvec2(flipbook.columns, flipbook.rows) } else { UVec2::ONE },
            content,
        };
        let image = match &given.texture {
            Some(given) => Some(given.0.clone()),
            None => assets.sheet(&settings.shape, sheet, settings.shading.filter),
        };
        let mut own = Self {
            image,
            grid: sheet.grid,
            features: Features::empty(),
            frame_size: Vec2::ONE,
            frames: Vec::new(),
            texels: default(),
            outline_width: 0.0,
            first_frame: 0,
            starts_at_random: flipbook.random_start,
        };
        let Some(handle) = &own.image else {
            own.features = match &settings.shape {
                SpriteShape::Square => Features::empty(),
                SpriteShape::Triangle => Features::TRIANGLE,
                SpriteShape::Disc(disc) => {
                    (own.outline_width, own.texels[0]) =
                        (disc.outline, disc.outline_color.to_linear().to_vec4());
                    Features::DISC
                }
                _ => Features::GLOW,
            };
            return own;
        };
        let Some(image) = assets.image(handle) else { return own };

        let (size, listed) =
            (image.size_f32(), list_frames(&flipbook, atlas.as_deref(), image.size()));
        let [mut first, mut count] = range_of(&flipbook, flipbook.columns * flipbook.rows);
        let mut last_level =
            if is_given { sheet.last_aligned_level(image) } else { sheet.last_level(image) };
        own.frame_size = size / sheet.grid.as_vec2();
        if let Some(listed) = &listed {
            (first, count, last_level) = (0, listed.len() as u32, last_level_of(listed, image));
            own.frame_size = listed[0].size();
            own.frames =
                listed.iter().map(|it| Rect { min: it.min / size, max: it.max / size }).collect();
        }
        let rate = if let FrameRate::PerSecond(rate) = flipbook.play { rate } else { -1.0 };
        let is_flipbook = listed.is_some() || sheet.grid != UVec2::ONE;
        let fades = flipbook.crossfade
            && rate != 0.0
            && count > 1
            && settings.shading.filter != TextureFilter::Nearest
            && listed.iter().flatten().all(|it| it.size().abs_diff_eq(own.frame_size, 1e-2));
        own.features.set(Features::FLIPBOOK | Features::NEEDS_DETAILS, is_flipbook);
        own.features.set(Features::BLEND_FRAMES, is_flipbook && fades);
        own.features.set(Features::ATLAS | Features::EXTRAS, listed.is_some());
        own.texels = [Vec4::X * last_level as f32, sheet.grid.extend(count).as_vec3().extend(rate)];
        own.first_frame = first;
        own
    }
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
    Flipbook { columns, rows, first: 0, frames: 0, ..chosen }
}

/// The first of the frames that are played, and how many, of so many in all.
fn range_of(flipbook: &Flipbook, all: u32) -> [u32; 2] {
    let first = flipbook.first.min(all.max(1) - 1);
    let left = (all - first).max(1);
    [first, if flipbook.frames == 0 { left } else { flipbook.frames.min(left) }]
}

/// The frames that are played, in pixels, unless they are a grid over the whole texture.
fn list_frames(flipbook: &Flipbook, atlas: Option<&[URect]>, size: UVec2) -> Option<Vec<Rect>> {
    if let Some(atlas) = atlas.filter(|it| !it.is_empty()) {
        let [first, count] = range_of(flipbook, atlas.len() as u32);
        return Some(
            atlas[first as usize..][..count as usize].iter().map(URect::as_rect).collect(),
        );
    }
    if flipbook.region == default() {
        return None;
    }
    let PixelRect { x, y, width, height } = flipbook.region;
    let (corner, given) = (uvec2(x, y).min(size - 1), uvec2(width, height));
    let extent = UVec2::select(given.cmpeq(UVec2::ZERO), size, given).min(size - corner);
    let cell = extent.as_vec2() / uvec2(flipbook.columns, flipbook.rows).as_vec2();
    let [first, count] = range_of(flipbook, flipbook.columns * flipbook.rows);
    let frame = |nth: u32| {
        let min = corner.as_vec2()
            + cell * uvec2(nth % flipbook.columns, nth / flipbook.columns).as_vec2();
        Rect { min, max: min + cell }
    };
    Some((first..first + count).map(frame).collect())
}

/// The last level of mipmaps at which the edges of some frames all fall between texels.
fn last_level_of(frames: &[Rect], image: &Image) -> u32 {
    let edges = frames.iter().flat_map(|it| [it.min.x, it.min.y, it.max.x, it.max.y]);
    let bits = edges.fold(image.width() | image.height(), |all, edge| all | edge as u32);
    bits.trailing_zeros().min(image.texture_descriptor.mip_level_count - 1)
}
