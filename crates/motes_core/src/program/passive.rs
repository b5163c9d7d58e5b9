//! The program of particles that no emitter bears: a cloth's, a structure's, or those spawned by hand.

use super::{
    behavior::{Behavior, PhaseOffsets},
    compile::Program,
    variations::Variations,
};
use crate::{effect::Collision, modules::Force, particles::Particles, random::emitter_seed};

/// The running program of a pool whose particles only feel forces and colliders.
#[derive(Debug)]
pub struct Passive {
    program: Program,
    forces: Vec<Force>,
    collision: Collision,
    phase_offsets: PhaseOffsets,
    seed: u32,
}

impl Default for Passive {
    fn default() -> Self {
        Self::new(Collision::default())
    }
}

impl Passive {
    /// With no forces of its own. `collision` must be valid.
    pub fn new(collision: Collision) -> Self {
        let (program, phase_offsets) = (Program::passive(&[]), PhaseOffsets::default());
        Self { program, forces: Vec::new(), collision, phase_offsets, seed: 0 }
    }

    /// Takes valid settings at `time`. If only numbers have changed, it allocates nothing.
    pub fn configure(
        &mut self,
        forces: impl Iterator<Item = Force>,
        collision: Collision,
        pool: &mut Particles,
        time: f64,
    ) {
        let old_count = self.forces.len();
        self.forces.extend(forces);
        let (old, new) = self.forces.split_at(old_count);
        self.phase_offsets.change_forces(old, new, time);
        self.forces.drain(..old_count);
        self.collision = collision;
        if !self.program.fits_passive(&self.forces) {
            let old = std::mem::replace(&mut self.program, Program::passive(&self.forces));
            pool.release(old.attributes.without(self.program.attributes));
        }
        pool.store(self.program.attributes);
    }

    /// Empties the pool and starts again.
    pub fn restart(&mut self, instance_seed: u64, name: &str, pool: &mut Particles) {
        self.seed = emitter_seed(instance_seed, name);
        self.phase_offsets = PhaseOffsets::default();
        pool.reset();
    }

    /// Its program and its numbers.
    pub fn behavior(&self) -> Behavior<'_> {
        Behavior {
            program: &self.program,
            forces: &self.forces,
            max_speed: f32::INFINITY,
            collision: &self.collision,
            kill: &[],
            growth: 1.0,
            min_size: 0.0,
            seed: self.seed,
            scripts: None,
            variations: Variations::NONE,
            phase_offsets: &self.phase_offsets,
            initializer: None,
        }
    }
}
