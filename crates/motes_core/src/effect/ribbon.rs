//! Particles drawn as a strip.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};

use super::{Billboard, Blend, Facing, OverLife, Shading, SpriteShape};
use crate::{
    format::{Quantity, Setting},
    shader::Wgsl,
};

settings! {
    /// A strip through an emitter's particles, from the youngest at its head to the oldest at its
    /// tail. It is as wide as they are large, and has their colours. A teleport starts a new strip,
    /// and a sub-emitter has one for each parent particle.
    ///
    /// It takes the place of a `Billboard` on the same emitter.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct Ribbon {
        /// What is drawn. A texture's left edge is at the head. `Square` is a plain band, and `Glow`
        /// a blurred one.
        shape: SpriteShape = SpriteShape::Glow,
        /// How it mixes with what is behind it.
        blend: Blend = Blend::Alpha,
        /// How it turns about its length. With `Axis`, its width lies along that direction.
        facing: Facing = Facing::Camera,
        /// How a texture is laid along it.
        uv: RibbonUv = RibbonUv::Stretch => Quantity::SPACING,
        /// Multiplies the width, from 0 at the head to 1 at the tail.
        width_along: OverLife<f32> = OverLife::default() => Quantity::FACTOR,
        /// Multiplies the colour, likewise.
        color_along: OverLife<Color> = OverLife::default() => Quantity::LIGHT,
        /// As for a billboard.
        brightness: f32 = 1.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// As for a billboard.
        lit: bool = false,
        /// As for a billboard.
        soft: f32 = 0.0 => Quantity::LENGTH,
        /// As for a billboard.
        near_fade: f32 = 0.0 => Quantity::LENGTH,
        /// As for a billboard.
        shader: Wgsl = Wgsl::default(),
        /// As for a billboard.
        shadows: bool = false,
        /// Where the particles are across it, in widths from its middle. -0.5 puts them on its lower edge.
        pivot: f32 = 0.0 => Quantity::NUMBER.within(-100.0, 100.0).usually(-1.0, 1.0),
        /// Bends it at random, and leaves its two ends in place.
        noise: RibbonNoise = RibbonNoise::default(),
        ..
        /// Masks, erosion, scrolling and the rest.
        shading: Shading,
    }

    fn check(&self) {
        self.paint().check(Quantity::NUMBER)
    }
}

impl Ribbon {
    /// The billboard that is painted as this is.
    #[doc(hidden)]
    pub fn paint(&self) -> Billboard {
        let own = self.clone();
        Billboard {
            shape: own.shape,
            blend: own.blend,
            facing: own.facing,
            brightness: own.brightness,
            lit: own.lit,
            soft: own.soft,
            near_fade: own.near_fade,
            shader: own.shader,
            shadows: own.shadows,
            shading: own.shading,
            ..Billboard::default()
        }
    }
}

settings! {
    /// Random bends across a ribbon, as of a lightning bolt. It needs a few particles for each.
    #[derive(Copy)]
    pub struct RibbonNoise {
        /// How far the large bends reach.
        strength: f32 = 0.0 => Quantity::LENGTH,
        /// How many large bends there are. Finer ones lie on them.
        bends: u32 = 4 => Quantity::COUNT.within(1.0, 1024.0).usually(1.0, 16.0),
        /// How many times a second they change.
        rate: f32 = 12.0 => Quantity::RATE.within(0.0, 1000.0).usually(0.0, 60.0),
        /// Whether they are round and flow into the next. If not, they are sharp and jump.
        smooth: bool = false,
    }
}

choice! {
    /// How a texture is laid along a ribbon.
    #[derive(Copy)]
    pub enum RibbonUv {
        /// Once, from the head to the tail.
        Stretch,
        /// Again after each such length, measured from the head.
        Tile(f32) = 1.0,
        /// Once over a particle's life, so a young ribbon shows only the start of it.
        Life,
    } = Self::Stretch
}
