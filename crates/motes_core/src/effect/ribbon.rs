//! Particles drawn as a strip.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};

use super::{Billboard, Blend, Facing, OverLife, SpriteShape};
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
    }

    fn check(&self) {
        self.paint().check(Quantity::NUMBER)
    }
}

impl Ribbon {
    /// The billboard that is painted as this is.
    #[doc(hidden)]
    pub fn paint(&self) -> Billboard {
        let Self { shape, blend, facing, brightness, lit, soft, near_fade, shader, .. } =
            self.clone();
        let plain = Billboard::default();
        Billboard { shape, blend, facing, brightness, lit, soft, near_fade, shader, ..plain }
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
