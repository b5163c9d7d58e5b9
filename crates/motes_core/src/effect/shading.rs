//! What any look can do with its pixels, without a shader.

use bevy_color::Color;
use bevy_math::Vec2;

use super::value::OverLife;
use crate::{
    format::{Problem, Quantity},
    picture::Picture,
};

const TILING: Quantity = Quantity::NUMBER.within(-1e4, 1e4).usually(0.0, 8.0);
const SCROLL: Quantity = Quantity::of("1/s").within(-1e4, 1e4).usually(-4.0, 4.0);

settings! {
    /// What a `Billboard`, a `Ribbon` and a `Solid` can all do with their pixels.
    pub struct Shading {
        /// How its textures are sampled.
        filter: TextureFilter = TextureFilter::Default,
        /// Where alpha is under this, nothing is drawn. At 0, what is `Opaque` and has a shape cuts at a half.
        cutoff: f32 = 0.0 => Quantity::FRACTION,
        /// How many times the shape or the texture repeats, across and down.
        tiling: Vec2 = Vec2::ONE => TILING,
        /// How many of those repeats slide by in a second, to the right and down.
        scroll: Vec2 = Vec2::ZERO => SCROLL,
        /// Bumps for the scene's lights, with green up. It has the texture's frames.
        normal_map: MapSource = MapSource::None,
        /// A second texture, which multiplies alpha.
        mask: Mask = Mask::default(),
        /// A second texture, whose dark parts are eaten away first.
        erosion: Erosion = Erosion::default(),
        /// A second texture, whose red and green shift the first, and the erosion.
        distortion: Distortion = Distortion::default(),
        /// Above 0 it shows the scene behind it, shifted by up to this distance: by the `distortion`, or else
        /// as a lens of its shape would. The particle's colour tints that.
        refraction: f32 = 0.0 => Quantity::LENGTH.usually(0.0, 0.5),
        /// Up to 4 more pictures, for a shader's `sample_texture`.
        textures: Vec<Picture> = Vec::new(),
        /// Up to 16 numbers, for a shader's `sprite.values`.
        values: Vec<f32> = Vec::new(),
        /// Up to 4 colours, for a shader's `sprite.colors`.
        colors: Vec<Color> = Vec::new() => Quantity::LIGHT,
        /// It is sorted among blended things as if it were this much nearer the camera.
        sort_bias: f32 = 0.0 => Quantity::POSITION.usually(-5.0, 5.0),
    }

    fn check_fields(textures, values, colors) {
        let lists = [("textures", textures.len(), 4), ("values", values.len(), 16), ("colors", colors.len(), 4)];
        match lists.into_iter().find(|(_, count, most)| count > most) {
            Some((name, count, most)) => Err(Problem::expected(format!("at most {most} `{name}`"), count)),
            None => Ok(()),
        }
    }
}

choice! {
    /// How a texture is sampled between its texels.
    #[derive(Copy, Eq, Hash)]
    pub enum TextureFilter {
        /// As the game's sprites are.
        Default,
        /// Smoothly, and with mipmaps.
        Linear,
        /// By the nearest texel, for pixel art. A flipbook's frames do not fade.
        Nearest,
    } = Self::Default
}

choice! {
    /// A texture that holds numbers, and not colours. A path alone is short for `Texture`.
    pub enum MapSource {
        /// There is none.
        None,
        /// Built-in clouds that tile. Each particle has a part of its own.
        Noise,
        /// A picture.
        Texture(Picture),
    } = Self::None, or Texture
}

settings! {
    /// A texture that multiplies alpha by its red and its own alpha.
    pub struct Mask {
        /// The texture.
        texture: MapSource = MapSource::None,
        /// How many times it repeats, across and down.
        tiling: Vec2 = Vec2::ONE => TILING,
        /// How many of those repeats slide by in a second.
        scroll: Vec2 = Vec2::ZERO => SCROLL,
    }
}

settings! {
    /// Eats a particle away. A pixel goes when `amount` passes the texture's red, times its alpha and
    /// the shape's.
    pub struct Erosion {
        /// The texture.
        texture: MapSource = MapSource::None,
        /// How many times it repeats, across and down.
        tiling: Vec2 = Vec2::ONE => TILING,
        /// How many of those repeats slide by in a second.
        scroll: Vec2 = Vec2::ZERO => SCROLL,
        /// How much is gone, over the particle's life.
        amount: OverLife<f32> = OverLife::linear(0.0, 1.0) => Quantity::FRACTION,
        /// The range of the texture's values over which a pixel fades.
        softness: f32 = 0.1 => Quantity::FRACTION,
        /// Light that the edge gives off.
        glow: Color = Color::BLACK => Quantity::LIGHT,
        /// The range of the texture's values that glows.
        glow_width: f32 = 0.1 => Quantity::FRACTION,
    }
}

settings! {
    /// A texture that shifts another. Its red shifts to the right and its green up, and mid grey not at all.
    pub struct Distortion {
        /// The texture.
        texture: MapSource = MapSource::None,
        /// How many times it repeats, across and down.
        tiling: Vec2 = Vec2::ONE => TILING,
        /// How many of those repeats slide by in a second.
        scroll: Vec2 = Vec2::ZERO => SCROLL,
        /// The greatest shift, in widths and heights.
        strength: f32 = 0.1 => Quantity::FRACTION,
    }
}
