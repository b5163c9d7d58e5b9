//! A look as the GPU sees it: what picks a pipeline, and the numbers that the pipeline reads.

use bevy::prelude::*;
use motes_core::effect::{Blend, Flipbook};

/// Emitters with equal keys can share a draw call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LookKey {
    pub program: Variant,
    pub texture: Option<AssetId<Image>>,
    pub mesh: Option<AssetId<Mesh>>,
}

/// Everything about a look that changes its shaders. What a look does not use costs it nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub figure: Figure,
    pub blend: Blend,
    pub geometry: Geometry,
    pub frames: Frames,
    pub lit: bool,
    pub soft: bool,
    pub fades_near: bool,
    /// Whether its instances are in their emitter's frame.
    pub is_local: bool,
    /// Whether its particles live on the GPU, and are drawn indirectly.
    pub is_resident: bool,
    /// The fingerprint of a custom shader.
    pub shader: Option<u64>,
}

/// What each pixel shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Figure {
    Square,
    Disc,
    Triangle,
    Glow,
    Texture,
    Sphere,
    Mesh,
    Line,
}

/// How vertices are placed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Geometry {
    /// From a position, a size and an angle.
    Plain,
    Streak,
    OnSurface,
    Tumbling,
    /// A ribbon that turns to the camera.
    Ribbon,
    /// A ribbon whose points say which way is across.
    FixedRibbon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Frames {
    One,
    Stepped,
    Blended,
}

impl Variant {
    pub fn opaque(figure: Figure) -> Self {
        Self {
            figure,
            blend: Blend::Opaque,
            geometry: Geometry::Plain,
            frames: Frames::One,
            lit: false,
            soft: false,
            fades_near: false,
            is_local: false,
            is_resident: false,
            shader: None,
        }
    }

    pub fn is_solid(&self) -> bool {
        matches!(self.figure, Figure::Sphere | Figure::Mesh)
    }

    pub fn is_ribbon(&self) -> bool {
        matches!(self.geometry, Geometry::Ribbon | Geometry::FixedRibbon)
    }

    /// Whether its sprites are one list of triangles, whose vertices look up their particles. That
    /// saves the cost of millions of tiny instances.
    pub fn is_pulled(&self) -> bool {
        self.is_resident && !self.is_solid() && !self.is_ribbon() && self.figure != Figure::Line
    }

    /// Whether its particles are sent with their details, which doubles their size.
    pub fn is_detailed(&self) -> bool {
        self.geometry != Geometry::Plain || self.frames != Frames::One || self.shader.is_some()
    }

    /// How many slots of the instance buffer one particle takes.
    pub fn slots(&self) -> u32 {
        1 + u32::from(self.is_detailed())
    }
}

/// The numbers of a look, which reach the shader through the emitter table.
#[derive(Debug, Clone, Default)]
pub(crate) struct Style {
    /// A sprite's width over its height.
    pub aspect: f32,
    pub pivot: Vec2,
    /// What a sprite stands along or a mesh turns about. Zero for a sprite parallel to the screen.
    pub axis: Vec3,
    /// The width of a disc's outline, or 1 for a sphere with a shadow in 2D.
    pub extra: f32,
    /// A disc's outline colour, or a solid's roughness, metallic, reflectance and emission.
    pub surface: Vec4,
    pub brightness: f32,
    pub soft: f32,
    pub near_fade: f32,
    /// The seconds of flight that a sprite is stretched over.
    pub streak: f32,
    pub flipbook: Flipbook,
    pub ribbon: Option<Box<motes_core::effect::Ribbon>>,
}
