//! Keeps a character's cloth near its skinned place, and out of the body.

use std::f32::consts::TAU;

use bevy_math::Vec3A;

use super::{
    set::{ClothConstraintSet, ClothContext},
    spot::{Spot, can_poke_through},
};
use crate::{
    dynamics::{
        cloth::{
            character::{CapsuleQuery, Limits, SETTLING_PASSES, Skin},
            particles::ClothParticles,
        },
        solver::{bodies::Bodies, context::Substep},
    },
    effect::{BoneChain, ClothShape},
    particles::Bounds,
    simd::*,
};

#[derive(Debug, Default)]
pub(super) struct SkinConstraints {
    /// The indices of the body's capsules that it may touch in this step, and those capsules in this substep.
    near: Vec<usize>,
    queries: Vec<CapsuleQuery>,
    /// The slots of the edges that one of those may pass through, with its place among them.
    edges: Vec<(usize, [u32; 2])>,
}

impl ClothConstraintSet for SkinConstraints {
    fn prepare(&mut self, particles: &mut ClothParticles, _: &Bodies, cloth: &ClothContext) {
        let Some(skin) = &cloth.model.skin else { return };
        let (count, origin) = (skin.garment.freedom.len(), particles.origin.to_vec3());
        let bounds = Bounds::of_points(
            particles.starts.each_ref().map(|axis| &axis[..count]),
            SimdLevel::default(),
        );
        let bounds = Bounds { min: bounds.min + origin, max: bounds.max + origin, ..bounds };
        let margin = 0.25 * skin.garment.length * skin.scale + cloth.radius;
        self.near.clear();
        self.near.extend(
            (0..skin.body[1].len())
                .filter(|&nth| skin.body.iter().any(|it| it[nth].comes_near(&bounds, margin))),
        );
        self.list_edges(skin, particles, cloth);
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        let Some(skin) = &cloth.model.skin else { return };
        let ([_, t], settings) = (substep.interval(), &cloth.model.settings);
        let query = |&nth: &usize| {
            skin.body[0][nth].lerp(&skin.body[1][nth], t).query(particles.origin, cloth.radius)
        };
        self.queries.clear();
        self.queries.extend(self.near.iter().map(query));

        let limits = skin.limits(&settings.skin, t, particles.origin, &self.queries);
        if let ClothShape::Bones(chain) = &settings.shape {
            dispatch!(cloth.simd, simd => sway(simd, particles, &limits, chain, skin.garment.length, substep));
        }
        for &(nth, slots) in &self.edges {
            let ends = slots.map(|slot| particles.position(slot));
            let spot = Spot::on_edge(slots, ends, |point| self.queries[nth].distance(point));
            let Some(spot) = spot.filter(|it| it.distance < 0.0) else { continue };
            for (slot, share) in spot.shares(particles) {
                particles.correct(slot, spot.normal * (-spot.distance * share));
            }
        }
        let passes = if substep.index + 1 == substep.count { SETTLING_PASSES } else { 1 };
        dispatch!(cloth.simd, simd => for_lanes!(simd, limits.freedom.len(), |lanes| {
            let positions = particles.load_positions(lanes);
            particles.correct_lanes(lanes, limits.apply(lanes, positions, passes) - positions);
        }));
    }
}

impl SkinConstraints {
    fn list_edges(&mut self, skin: &Skin, particles: &ClothParticles, cloth: &ClothContext) {
        self.edges.clear();
        let longest = skin.garment.longest_edge * skin.scale;
        for (place, &nth) in self.near.iter().enumerate() {
            let [from, to] = skin.body.each_ref().map(|body| body[nth]);
            let radius = to.radii[0].min(to.radii[1]);
            if !can_poke_through(longest * longest, radius, cloth.radius) {
                continue;
            }
            let query = from.query(particles.origin, cloth.radius);
            let path = |end: usize| to.ends[end] - from.ends[end];
            for (index, edge) in cloth.model.intact_stretch_edges() {
                let (length, [a, b]) = (cloth.model.rest_lengths[index], edge.slots);
                let own_path: Vec3A =
                    particles.velocity(a).midpoint(particles.velocity(b)) * cloth.dt;
                let reach =
                    0.6 * length + own_path.distance(path(0)).max(own_path.distance(path(1)));
                if can_poke_through(length * length, radius, cloth.radius)
                    && query.distance(particles.position(a).midpoint(particles.position(b))).0
                        < reach
                {
                    self.edges.push((place, edge.slots));
                }
            }
        }
    }
}

/// Draws a chain toward its animated pose, with a damped spring for each particle. The nearer the root one is, the higher
/// its frequency, as with a shorter pendulum, so the chain bends.
///
/// This is one implicit step of x″ = -ω² x - 2ζω x′, for the offset x from the skinned place.
#[inline(always)]
fn sway<S: Simd>(
    simd: S,
    particles: &mut ClothParticles,
    limits: &Limits,
    chain: &BoneChain,
    length: f32,
    substep: Substep,
) {
    for_lanes!(simd, limits.freedom.len(), |lanes| {
        let nearness =
            splat(simd, length) / max(lanes.load(limits.freedom), splat(simd, 0.01 * length));
        let omega_h = nearness.sqrt() * (TAU * chain.frequency * particles.h);
        let (stiffness, damping) = (omega_h * omega_h, omega_h * (2.0 * chain.damping_ratio));
        let ([place, path], position) = (limits.places(lanes), particles.load_positions(lanes));
        let slip = particles.load_motions(lanes) - path.times(1.0 / substep.count as f32);
        let pull = (position - place) * stiffness + slip * damping;
        particles.correct_lanes(lanes, pull * (splat(simd, -1.0) / (stiffness + damping + 1.0)));
    });
}
