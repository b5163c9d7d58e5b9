//! Coulomb friction as a correction of position.

use bevy_math::Vec3A;

use crate::simd::*;

/// The correction that resolves a contact: `depth` along the normal, and friction across it.
///
/// `motion` is the relative motion during the substep. Friction undoes its tangential part, but by
/// no more than `friction` times the depth (Macklin et al., "Unified Particle Physics").
#[inline]
pub(super) fn contact_correction(normal: Vec3A, depth: f32, motion: Vec3A, friction: f32) -> Vec3A {
    let slip = motion - normal * motion.dot(normal);
    normal * depth + -slip * (friction * depth / (slip.length() + 1e-30)).min(1.0)
}

/// [`contact_correction`] for a contact in each lane.
#[inline(always)]
pub(super) fn contact_corrections<S: Simd>(
    normal: Vec3s<S>,
    depth: Floats<S>,
    motion: Vec3s<S>,
    friction: f32,
) -> Vec3s<S> {
    let slip = motion - normal * motion.dot(normal);
    let undone = depth * friction / (slip.dot(slip).sqrt() + 1e-30);
    normal * depth - slip * min(undone, splat(depth.token(), 1.0))
}
