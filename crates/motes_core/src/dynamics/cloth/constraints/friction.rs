//! Coulomb friction as a correction of position.

use crate::simd::VectorMath;

/// The correction that resolves a contact: `depth` along the normal, and friction across it.
///
/// `motion` is the relative motion during the substep. Friction undoes its tangential part, but by
/// no more than `friction` times the depth (Macklin et al., "Unified Particle Physics").
#[inline(always)]
pub(super) fn contact_correction<V: VectorMath>(
    normal: V,
    depth: V::Number,
    motion: V,
    friction: f32,
) -> V {
    let slip = motion - normal * motion.dot(normal);
    normal * depth - slip * V::at_most(depth * friction / (slip.length() + 1e-30), 1.0)
}
