//! A cloth's particles during a step, with a column for each axis of each quantity.

use bevy_math::Vec3A;

use super::topology::{batches::WIDTH, shared::Topology};
use crate::{dynamics::solver::forces::SubstepForces, particles::Particles, simd::*};

type Vec3Column = [Aligned; 3];

#[inline(always)]
fn get([x, y, z]: &Vec3Column, slot: u32) -> Vec3A {
    Vec3A::new(x[slot as usize], y[slot as usize], z[slot as usize])
}

#[inline(always)]
fn set([x, y, z]: &mut Vec3Column, slot: u32, value: Vec3A) {
    (x[slot as usize], y[slot as usize], z[slot as usize]) = value.into();
}

/// The particles by slot, followed by at least [`WIDTH`] slots of padding, which have no inverse
/// mass.
///
/// Each substep predicts a position, and the constraints correct it. The corrections become
/// velocity, (position - predicted) / h, at the start of the next substep, in the same pass over
/// memory as the next prediction.
#[derive(Debug, Default)]
pub(crate) struct ClothParticles {
    /// Positions are measured from here, which keeps precision far from the world's origin.
    pub origin: Vec3A,
    pub positions: Vec3Column,
    /// Where the substep would have ended with no constraints.
    predicted: Vec3Column,
    velocities: Vec3Column,
    /// The velocity that the forces add in each substep.
    velocity_gains: Vec3Column,
    pub inverse_masses: Aligned,
    /// The factor by which drag scales a velocity in each substep.
    velocity_decay: f32,
    /// The length of a substep, in seconds.
    pub h: f32,
}

impl ClothParticles {
    #[inline]
    pub fn position(&self, slot: u32) -> Vec3A {
        get(&self.positions, slot)
    }

    #[inline]
    pub fn velocity(&self, slot: u32) -> Vec3A {
        get(&self.velocities, slot)
    }

    #[inline]
    pub fn inverse_mass(&self, slot: u32) -> f32 {
        self.inverse_masses[slot as usize]
    }

    /// A particle's position at the start of the substep.
    #[inline]
    pub fn previous_position(&self, slot: u32) -> Vec3A {
        get(&self.predicted, slot) - self.velocity(slot) * self.h
    }

    /// Corrects a particle's position. Its velocity will change to match.
    #[inline]
    pub fn correct(&mut self, slot: u32, correction: Vec3A) {
        let position = self.position(slot) + correction;
        set(&mut self.positions, slot, position);
    }

    /// Moves a particle without changing its velocity.
    #[inline]
    pub fn displace(&mut self, slot: u32, offset: Vec3A) {
        self.correct(slot, offset);
        let predicted = get(&self.predicted, slot) + offset;
        set(&mut self.predicted, slot, predicted);
    }

    /// Gives a particle infinite mass and a constant velocity, for this step.
    pub fn make_kinematic(&mut self, slot: u32, velocity: Vec3A) {
        set(&mut self.velocities, slot, velocity);
        // It gains just what the drag takes.
        set(&mut self.velocity_gains, slot, velocity * (1.0 - self.velocity_decay));
        self.inverse_masses[slot as usize] = 0.0;
    }

    /// Copies in a pool's particles, with their velocities from before the `Force` stage.
    pub fn gather(
        &mut self,
        pool: &Particles,
        topology: &Topology,
        masses: &[f32],
        forces: SubstepForces,
        h: f32,
    ) {
        let columns = pool.columns();
        self.origin = columns.position_of(0).into();
        self.velocity_decay = forces.decay;
        self.h = h;

        self.inverse_masses.fit(masses.len() + WIDTH);
        let (inverse_masses, padding) = self.inverse_masses.split_at_mut(masses.len());
        for (inverse_mass, mass) in inverse_masses.iter_mut().zip(masses) {
            *inverse_mass = 1.0 / mass;
        }
        padding.fill(0.0);

        for axis in 0..3 {
            let (positions, predicted) = (&mut self.positions[axis], &mut self.predicted[axis]);
            let (velocities, gains) = (&mut self.velocities[axis], &mut self.velocity_gains[axis]);
            for column in [&mut *positions, &mut *predicted, &mut *velocities, &mut *gains] {
                column.fit(masses.len() + WIDTH);
            }
            let (pool_positions, pool_velocities) =
                (columns.position[axis], columns.velocity[axis]);
            let (saved, origin) = (&pool.before_forces[..], self.origin[axis]);
            let slots = positions.iter_mut().zip(velocities.iter_mut()).zip(gains.iter_mut());
            for (((position, velocity), gain), &index) in slots.zip(&topology.pool_indices) {
                let after = pool_velocities[index as usize];
                let before = saved.get(index as usize).map_or(after, |before| before[axis]);
                *position = pool_positions[index as usize] - origin;
                *velocity = before;
                *gain = forces.gain(before, after);
            }
            predicted.copy_from_slice(positions);
        }
    }

    /// Turns the last substep's corrections into velocity, applies the forces, and predicts the
    /// positions at the end of the next substep.
    #[inline(always)]
    pub fn integrate<S: Simd>(&mut self, simd: S) {
        let (h, decay) = (self.h, self.velocity_decay);
        for axis in 0..3 {
            let positions = &mut self.positions[axis][..];
            let len = positions.len();
            let predicted = &mut self.predicted[axis][..len];
            let velocities = &mut self.velocities[axis][..len];
            let gains = &self.velocity_gains[axis][..len];
            for_lanes!(simd, len, |lanes| {
                let position = lanes.load(positions);
                let correction = position - lanes.load(predicted);
                let velocity = lanes.load(velocities) + correction * (1.0 / h);
                let velocity = velocity * decay + lanes.load(gains);
                lanes.store(velocities, velocity);
                lanes.store(positions, position + velocity * h);
                lanes.store(predicted, position + velocity * h);
            });
        }
    }

    /// Turns the last substep's corrections into velocity, and copies the results back to the pool.
    /// A coordinate whose motion has overflowed stops where it was.
    pub fn scatter(&mut self, pool: &mut Particles, topology: &Topology) {
        let mut columns = pool.columns_mut();
        columns.save_previous();
        let inverse_h = 1.0 / self.h;
        for axis in 0..3 {
            let (positions, velocities) = (&*self.positions[axis], &mut *self.velocities[axis]);
            let ends = positions.iter().zip(&*self.predicted[axis]);
            for (velocity, (position, predicted)) in velocities.iter_mut().zip(ends) {
                *velocity += (position - predicted) * inverse_h;
            }

            let pool_positions = &mut *columns.position[axis];
            let pool_velocities = &mut *columns.velocity[axis];
            let origin = self.origin[axis];
            let slots = positions.iter().zip(&*velocities);
            for ((position, &velocity), &index) in slots.zip(&topology.pool_indices) {
                if velocity.is_finite() {
                    pool_positions[index as usize] = origin + position;
                    pool_velocities[index as usize] = velocity;
                } else {
                    pool_velocities[index as usize] = 0.0;
                }
            }
        }
    }

    pub fn validate(&self, particle_count: usize) {
        let len = self.inverse_masses.len();
        let columns = [&self.positions, &self.predicted, &self.velocities, &self.velocity_gains];
        assert!(columns.into_iter().flatten().all(|column| column.len() == len));
        // The columns are empty until the first step after a layout.
        if len > 0 {
            assert!(len >= particle_count + WIDTH, "the columns are padded");
            assert!(self.inverse_masses[particle_count..].iter().all(|&inverse| inverse == 0.0));
        }
    }
}
