//! Particles drawn as sprites.

use bevy_color::Color;
use bevy_ecs::{component::Component, reflect::ReflectComponent};
use bevy_math::{Vec2, Vec3};

use super::{flipbook::Flipbook, shading::Shading};
use crate::{
    format::{Problem, Quantity, check_direction},
    picture::Picture,
    shader::Wgsl,
};

settings! {
    /// Flat sprites that face the camera.
    ///
    /// On an `Emitter` this is how its particles are drawn; an emitter with no `Billboard`,
    /// `Solid` or `Ribbon` is not drawn. On any other entity it turns that entity's +z toward the camera, as
    /// `facing` says, and keeps its position and scale.
    #[derive(Component)]
    #[reflect(Component)]
    pub struct Billboard {
        /// What is drawn.
        shape: SpriteShape = SpriteShape::Glow,
        /// How it mixes with what is behind it.
        blend: Blend = Blend::Alpha,
        /// How it turns to the camera.
        facing: Facing = Facing::Camera => Quantity::NUMBER.usually(0.0, 0.25),
        /// The point of the sprite that is at the particle, in widths and heights from its
        /// centre. (0, -0.5) stands it on its bottom edge.
        pivot: Vec2 = Vec2::ZERO => Quantity::NUMBER.within(-100.0, 100.0).usually(-1.0, 1.0),
        /// Multiplies the width. A texture or a text starts with its own proportions.
        aspect: f32 = 1.0 => Quantity::FACTOR,
        /// Multiplies the colour. Above 1 it blooms, on an HDR camera.
        brightness: f32 = 1.0 => Quantity::FACTOR.usually(0.0, 40.0),
        /// Animates a texture that holds frames. `Flame` and `Smoke` know their own columns and rows.
        flipbook: Flipbook = Flipbook::default(),
        /// Which particles are drawn over which.
        order: DrawOrder = DrawOrder::YoungOnTop,
        /// Whether the scene's lights and shadows fall on it, in 3D. It costs as much for each pixel
        /// as a standard material.
        lit: bool = false,
        /// The distance over which it fades as it nears what is behind it, so that it meets the
        /// ground with no hard line. It needs a `DepthPrepass` on the camera, and is ignored
        /// without one.
        soft: f32 = 0.0 => Quantity::LENGTH,
        /// It fades when it is nearer than this to a perspective camera, and is gone at half of it.
        near_fade: f32 = 0.0 => Quantity::LENGTH,
        /// A shader that gives each pixel its colour, and may move its vertices.
        shader: Wgsl = Wgsl::default(),
        /// The chance that a particle's picture is flipped from left to right, and from top to bottom.
        flip: Vec2 = Vec2::ZERO => Quantity::FRACTION,
        /// The side of a cell of the grid that its corner snaps to, for pixel art.
        snap: f32 = 0.0 => Quantity::LENGTH,
        /// Whether it casts shadows, which draws it again for each shadow map.
        shadows: bool = false,
        ..
        /// Masks, erosion, scrolling and the rest.
        shading: Shading,
    }

    fn check(&self) {
        match (&self.facing, &self.shape) {
            (_, SpriteShape::Text(text)) if text.chars().count() > 256 => {
                Err(Problem::expected("a text of at most 256 characters", text.chars().count()))
            }
            (Facing::Velocity(seconds), _) => Quantity::TIME.within(0.0, 10.0).check(*seconds),
            (Facing::Axis(axis), _) => check_direction("facing", *axis),
            _ => Ok(()),
        }
    }
}

choice! {
    /// What a sprite shows. The particle's colour multiplies it. A path alone is short for `Texture`.
    pub enum SpriteShape {
        /// A filled square.
        Square,
        /// A filled circle, which can have an outline.
        Disc(Disc),
        /// An equilateral triangle that points up, with its corners on the particle's circle.
        Triangle,
        /// A blurred disc.
        Glow,
        /// A puff of smoke or dust: one of four, at random.
        Smoke,
        /// A tongue of flame that flickers in a loop. It is half as wide as it is tall.
        Flame,
        /// A bright point with four rays.
        Spark,
        /// A thin ring that fades inward: a ripple or a shock wave.
        Ring,
        /// A picture, in any format that the game loads.
        Texture(Picture),
        /// One line of text, in a built-in font with Latin, Greek and Cyrillic letters.
        Text(String) = "Text".into(),
    } = Self::Glow, or Texture
}

settings! {
    /// A filled circle.
    pub struct Disc {
        /// The width of the outline, as a fraction of the radius.
        outline: f32 = 0.0 => Quantity::FRACTION,
        /// The colour of the outline. The particle's alpha multiplies its own.
        outline_color: Color = Color::BLACK,
    }
}

choice! {
    /// How a sprite mixes with what is behind it.
    #[derive(Copy, Eq, Hash)]
    pub enum Blend {
        /// Hides what is behind, and writes depth. Where alpha is under a half, nothing is drawn.
        Opaque,
        /// Covers what is behind by its alpha.
        Alpha,
        /// Adds light, so overlaps brighten and order does not matter.
        Add,
        /// Like `Alpha`, for colours already multiplied by alpha: at alpha 0 it adds light.
        Premultiplied,
        /// Tints what is behind, as coloured glass does.
        Multiply,
    } = Self::Alpha
}

choice! {
    /// Which way a sprite, a ribbon or a mesh faces.
    #[derive(Copy)]
    pub enum Facing {
        /// Parallel to the screen. In 2D it stands in the world as a `Sprite` does.
        Camera,
        /// Upright along this world direction, turning only about it.
        Axis(Vec3) = Vec3::Y,
        /// With its top toward where it is going, and stretched back over the last so many seconds
        /// of its flight. `rotation` is ignored.
        Velocity(f32) = 0.05,
        /// Flat across the emitter's +y at its birth: on the ground, or on the surface that its
        /// parent or its burst hit.
        Surface,
        /// Not to the camera, but as its `orientation` says. Unturned, it faces its emitter's +z. A ribbon's
        /// width lies along the emitter's +y, as that was at each birth.
        Free,
    } = Self::Camera
}

choice! {
    /// Which particles are drawn over which.
    #[derive(Copy, Eq)]
    pub enum DrawOrder {
        /// The younger over the older.
        YoungOnTop,
        /// The older over the younger.
        OldOnTop,
        /// The nearer over the farther, among those of every emitter that has this order. They are sorted
        /// and sent again for each camera.
        Depth,
    } = Self::YoungOnTop
}
