//! Keeps a cloth's particles within their tethers.

use super::set::{ClothConstraintSet, ClothContext};
use crate::{
    dynamics::{
        cloth::{
            particles::ClothParticles,
            topology::{batches::WIDTH, pin_paths::PathsToGroup},
        },
        solver::{bodies::Bodies, context::Substep},
    },
    simd::*,
};

/// For each so many particles, an inextensible cloth's tethers look one more substep ahead.
const PARTICLES_A_SUBSTEP: usize = 1024;
/// They look no farther ahead than this many substeps. Rarer and harder tugs keep a draped cloth's
/// folds flapping for ever.
const MAX_INTERVAL: u32 = 4;

/// A pass looks some substeps ahead, and changes each velocity by just enough for its particle to
/// be within its tether then. That is XPBD with a longer step, and serves until that time.
#[derive(Debug, Default)]
pub(super) struct TetherConstraints {
    /// Where each pinned particle will be, in the first three numbers.
    pinned: Vec<[f32; 4]>,
}

impl ClothConstraintSet for TetherConstraints {
    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        _: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        let model = cloth.model;
        let mut interval = 1;
        if model.settings.is_inextensible() {
            let wanted = model.topology.particle_count() / PARTICLES_A_SUBSTEP;
            interval = (wanted as u32).next_power_of_two().min(MAX_INTERVAL);
        }
        if model.tethers.groups().is_empty() || !substep.index.is_multiple_of(interval) {
            return;
        }
        let ahead = (interval.min(substep.count - substep.index) - 1) as f32;
        self.pinned.clear();
        self.pinned.extend(model.pins.selection.particles.iter().map(|pinned| {
            let travel = particles.velocity(pinned.slot) * (ahead * particles.h);
            (particles.position(pinned.slot) + travel).extend(0.0).to_array()
        }));
        let factor = model.tethers.factor;
        for group in model.tethers.groups() {
            dispatch!(cloth.simd, simd => self.solve(simd, particles, group, factor, ahead));
        }
    }
}

impl TetherConstraints {
    /// `ahead` is the number of substeps to look beyond the end of this one.
    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        simd: S,
        particles: &mut ClothParticles,
        group: &PathsToGroup,
        factor: f32,
        ahead: f32,
    ) {
        let count = width(simd);
        for start in (0..group.lengths.len()).step_by(count) {
            let lanes = Lanes { simd, start, count };
            let pins = if let Some(end) = group.shared_ends[start / WIDTH] {
                let [x, y, z, _] = self.pinned[end as usize];
                Vec3s::splat(simd, [x, y, z].into())
            } else {
                let mut rows = [[0.0; 4]; WIDEST];
                for (row, &end) in rows.iter_mut().zip(&group.ends[start..start + count]) {
                    *row = self.pinned[end as usize];
                }
                Vec3s::from_rows(simd, &rows)
            };
            let mut offset = particles.load_positions(lanes) - pins;
            if ahead > 0.0 {
                offset = offset + particles.load_motions(lanes).times(ahead);
            }
            let (squared, limit) = (offset.dot(offset), lanes.load(&group.lengths) * factor);
            let is_taut =
                squared.simd_gt(limit * limit) & lanes.load(&particles.inverse_masses).simd_gt(0.0);
            if lanes.bits(is_taut) != 0 {
                let excess = (limit / squared.sqrt() - 1.0) * (1.0 / (ahead + 1.0));
                particles.correct_lanes(lanes, (offset * excess).masked(is_taut));
            }
        }
    }
}
