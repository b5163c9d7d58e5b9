//! The instance buffer's formats, and how a look says which one it draws from.
//!
//! The buffer is an array of 32-byte slots, and an instance takes one, two or four. All looks share it.

use bevy::{math::bounding::Aabb3d, prelude::*, render::render_resource::VertexFormat};
use bytemuck::{Pod, Zeroable};
use motes_core::particles::{CUSTOM_WORDS, Rgba8};

/// One slot of the buffer. For a particle it is laid out as `motes_core`'s `Drawn`, and read by
/// `Instance` in `particle.wgsl`.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    pub position: Vec3,
    pub size: f32,
    /// The fraction of its life that the particle has lived.
    pub life: f32,
    pub rotation: f32,
    pub color: Rgba8,
    /// Where its emitter's record starts in the emitter table, and its `MIRROR_BITS`.
    pub record: u32,
}

/// A particle in two slots, for a look that needs to know more about it.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DetailedInstance {
    pub base: Instance,
    /// The vector that the look's [`Direction`] names.
    pub direction: Vec3,
    pub age: f32,
    pub random: f32,
    /// For motion vectors: the spin in x, or the velocity if `direction` is a normal.
    pub motion: Vec3,
}

/// A particle in four slots, for an emitter whose particles differ in more than size, rotation and colour.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct VariedInstance {
    pub detailed: DetailedInstance,
    pub scale: Vec3,
    /// In degrees.
    pub hue: f32,
    pub orientation: [i16; 4],
    /// In sRGB, where [`Self::WHITE`] is 1.
    pub shade: [u16; 4],
    pub attributes: [f32; CUSTOM_WORDS],
}

impl VariedInstance {
    pub const WHITE: f32 = 3000.0;
}

/// What a look's instances are made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum InstanceSource {
    /// The pool, with an [`Instance`] for each particle.
    Particles,
    /// The pool, with a [`DetailedInstance`] for each particle.
    DetailedParticles(Direction),
    /// The entity's [`GeneratedInstances`].
    Generated,
}

/// Which of a particle's vectors a detailed instance carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Velocity,
    /// The emitter's +y at the particle's birth.
    SurfaceNormal,
}

/// Where a look's instances come from, and how its vertex shader reads them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct InstanceLayout {
    pub source: InstanceSource,
    /// The vertex attributes of one instance, at shader locations from 0. They fill whole slots.
    pub attributes: &'static [VertexFormat],
    /// How many of the following instances the shader also reads, at the next locations. So many at
    /// the end of each draw call are not drawn themselves.
    pub lookahead: u32,
    /// Whether the shader, under `PULLED`, can draw a list of quads whose vertices look their
    /// instances up. That saves the cost of millions of tiny instances when they are on the GPU.
    pub can_pull: bool,
}

impl InstanceLayout {
    /// An [`Instance`] for each particle.
    pub const PARTICLES: Self = {
        use VertexFormat::*;
        Self {
            source: InstanceSource::Particles,
            attributes: &[Float32x4, Float32x2, Unorm8x4, Uint32],
            lookahead: 0,
            can_pull: false,
        }
    };

    /// A [`DetailedInstance`] for each particle.
    pub const fn detailed(direction: Direction) -> Self {
        use VertexFormat::*;
        Self {
            source: InstanceSource::DetailedParticles(direction),
            attributes: &[Float32x4, Float32x2, Unorm8x4, Uint32, Float32x4, Float32x4],
            ..Self::PARTICLES
        }
    }

    /// The same, with a [`VariedInstance`] for each particle.
    pub fn varied(self) -> Self {
        use VertexFormat::*;
        let source = match self.source {
            InstanceSource::Particles => InstanceSource::DetailedParticles(Direction::Velocity),
            other => other,
        };
        let attributes = &[
            Float32x4, Float32x2, Unorm8x4, Uint32, Float32x4, Float32x4, Float32x4, Snorm16x4,
            Unorm16x4, Float32x4, Float32x4,
        ];
        Self { source, attributes, ..self }
    }

    /// How many slots one instance takes.
    pub fn slots(&self) -> u32 {
        let bytes: u64 = self.attributes.iter().map(VertexFormat::size).sum();
        debug_assert!(
            [32, 64, 128].contains(&bytes),
            "an instance must fill one slot, two or four"
        );
        (bytes / size_of::<Instance>() as u64) as u32
    }
}

/// The instances of a look that does not draw one for each particle. A system of the look's own
/// fills this in each frame, with positions in the world.
///
/// If the look has a `Style`, each instance must start with an [`Instance`], whose `record` is set
/// as it is copied to the buffer.
#[derive(Component, Debug, Default)]
pub(crate) struct GeneratedInstances {
    slots: Vec<Instance>,
    /// The box that holds all that is drawn, or `None` if nothing is.
    pub bounds: Option<Aabb3d>,
}

impl GeneratedInstances {
    pub fn slots(&self) -> &[Instance] {
        &self.slots
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.bounds = None;
    }

    /// Appends instances, whose type must fill whole slots.
    pub fn extend<T: Pod>(&mut self, instances: &[T]) {
        const { assert!(size_of::<T>().is_multiple_of(size_of::<Instance>())) };
        self.slots.extend_from_slice(bytemuck::cast_slice(instances));
    }

    /// The instances, as the type that they were appended as.
    pub fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.slots)
    }
}

/// The box that holds some points with a margin, or `None` if there are none or one is not finite.
pub(crate) fn bounds_around(points: impl Iterator<Item = Vec3>, margin: f32) -> Option<Aabb3d> {
    let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    for point in points {
        min = min.min(point);
        max = max.max(point);
    }
    (min.is_finite() && max.is_finite()).then(|| Aabb3d::from_min_max(min - margin, max + margin))
}
