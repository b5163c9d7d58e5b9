//! A place that births start from in place of the emitter: a burst that a game asked for, or a
//! particle of a parent emitter.

use bevy_math::Vec3;

use crate::{
    particles::{CUSTOM_WORDS, Rgba8},
    pose::Pose,
};

/// Where some births start from, and what they take from there. It is in the world.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    /// The emitter's pose for these births.
    pub pose: Pose,
    /// What `inherit_velocity` takes a part of.
    pub velocity: Vec3,
    /// Multiplies their colour.
    pub tint: Rgba8,
    /// Multiplies their size.
    pub size: f32,
    /// Seeds their random values.
    pub seed: u32,
    /// The words of their parent particle's attributes.
    pub attributes: [f32; CUSTOM_WORDS],
}
