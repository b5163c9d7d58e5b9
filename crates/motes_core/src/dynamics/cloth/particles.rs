//! A cloth's particles during a step, with a column for each axis of each quantity.

use bevy_math::{DVec3, Vec3A};

use super::topology::{batches::WIDTH, shared::Topology};
use crate::{
    dynamics::solver::forces::SubstepForces, modules::Decay, particles::Particles, simd::*,
};

type Vec3Column = [Aligned; 3];

#[inline(always)]
fn get([x, y, z]: &Vec3Column, slot: u32) -> Vec3A {
    Vec3A::new(x[slot as usize], y[slot as usize], z[slot as usize])
}

#[inline(always)]
fn set([x, y, z]: &mut Vec3Column, slot: u32, value: Vec3A) {
    (x[slot as usize], y[slot as usize], z[slot as usize]) = value.into();
}

#[inline(always)]
fn load<S: Simd>(lanes: Lanes<S>, [x, y, z]: &Vec3Column) -> Vec3s<S> {
    lanes.load3(&[&x[..], &y[..], &z[..]])
}

#[inline(always)]
fn store<S: Simd>(lanes: Lanes<S>, values: Vec3s<S>, [x, y, z]: &mut Vec3Column) {
    lanes.store3(&mut [&mut x[..], &mut y[..], &mut z[..]], values);
}

/// Fills a column of the pool from each particle's slot. Four at a time take one store.
#[inline(always)]
fn copy_by_slot(column: &mut [f32], slots: &[u32], value_of: impl Fn(usize) -> f32) {
    let ((fours, rest), (slot_fours, slot_rest)) = (column.as_chunks_mut::<4>(), slots.as_chunks());
    for (four, &[a, b, c, d]) in fours.iter_mut().zip(slot_fours) {
        let (a, b, c, d) = (a as usize, b as usize, c as usize, d as usize);
        *four = [value_of(a), value_of(b), value_of(c), value_of(d)];
    }
    for (value, &slot) in rest.iter_mut().zip(slot_rest) {
        *value = value_of(slot as usize);
    }
}

/// The particles by slot, followed by at least [`WIDTH`] slots of padding, which have no inverse
/// mass.
///
/// Each substep predicts a position, and the constraints correct it. The corrections become
/// velocity, (position - predicted) / h, at the start of the next substep, in the same pass over
/// memory as the next prediction.
///
/// That division makes a random kick of each rounding error, and the kicks would keep a cloth at rest
/// trembling. So the substeps change only a small delta from the start of the step, as in Box2D 3.
#[derive(Debug, Default)]
pub(crate) struct ClothParticles {
    /// Positions are measured from here, which keeps precision far from the world's origin.
    pub origin: Vec3A,
    /// The positions at the start of the step.
    pub starts: Vec3Column,
    /// How far each particle has moved since.
    pub deltas: Vec3Column,
    /// The deltas that the substep would have ended at, with no constraints.
    predicted: Vec3Column,
    velocities: Vec3Column,
    /// The velocity that the forces add in each substep.
    velocity_gains: Vec3Column,
    pub inverse_masses: Aligned,
    /// The factor by which drag scales a velocity in each substep.
    velocity_decay: f32,
    /// The length of a substep, in seconds.
    pub h: f32,
    /// Whether nothing has held or touched the cloth in this step.
    pub is_in_free_flight: bool,
}

impl ClothParticles {
    #[inline]
    pub fn position(&self, slot: u32) -> Vec3A {
        get(&self.starts, slot) + self.delta(slot)
    }

    #[inline]
    pub fn delta(&self, slot: u32) -> Vec3A {
        get(&self.deltas, slot)
    }

    /// The way from one particle to another. It is more precise than the difference of their positions.
    #[inline]
    pub fn offset(&self, from: u32, to: u32) -> Vec3A {
        (get(&self.starts, to) - get(&self.starts, from)) + (self.delta(to) - self.delta(from))
    }

    #[inline]
    pub fn velocity(&self, slot: u32) -> Vec3A {
        get(&self.velocities, slot)
    }

    #[inline]
    pub fn inverse_mass(&self, slot: u32) -> f32 {
        self.inverse_masses[slot as usize]
    }

    /// How far the forces alone move a particle from rest in a substep.
    #[inline]
    pub fn fall(&self, slot: u32) -> Vec3A {
        get(&self.velocity_gains, slot) * self.h
    }

    /// A particle's delta at the start of the substep.
    #[inline]
    pub fn previous_delta(&self, slot: u32) -> Vec3A {
        get(&self.predicted, slot) - self.velocity(slot) * self.h
    }

    /// Its position then.
    #[inline]
    pub fn previous_position(&self, slot: u32) -> Vec3A {
        get(&self.starts, slot) + self.previous_delta(slot)
    }

    /// How far it has moved in this substep.
    #[inline]
    pub fn motion(&self, slot: u32) -> Vec3A {
        self.delta(slot) - self.previous_delta(slot)
    }

    #[inline(always)]
    pub fn load_positions<S: Simd>(&self, lanes: Lanes<S>) -> Vec3s<S> {
        load(lanes, &self.starts) + load(lanes, &self.deltas)
    }

    #[inline(always)]
    fn load_previous_deltas<S: Simd>(&self, lanes: Lanes<S>) -> Vec3s<S> {
        load(lanes, &self.predicted) - load(lanes, &self.velocities).times(self.h)
    }

    #[inline(always)]
    pub fn load_previous_positions<S: Simd>(&self, lanes: Lanes<S>) -> Vec3s<S> {
        load(lanes, &self.starts) + self.load_previous_deltas(lanes)
    }

    #[inline(always)]
    pub fn load_motions<S: Simd>(&self, lanes: Lanes<S>) -> Vec3s<S> {
        load(lanes, &self.deltas) - self.load_previous_deltas(lanes)
    }

    #[inline(always)]
    pub fn load_velocities<S: Simd>(&self, lanes: Lanes<S>) -> Vec3s<S> {
        load(lanes, &self.velocities)
    }

    /// [`correct`](Self::correct) for a vector of particles.
    #[inline(always)]
    pub fn correct_lanes<S: Simd>(&mut self, lanes: Lanes<S>, corrections: Vec3s<S>) {
        store(lanes, load(lanes, &self.deltas) + corrections, &mut self.deltas);
    }

    /// [`displace`](Self::displace) for a vector of particles.
    #[inline(always)]
    pub fn displace_lanes<S: Simd>(&mut self, lanes: Lanes<S>, offsets: Vec3s<S>) {
        self.correct_lanes(lanes, offsets);
        store(lanes, load(lanes, &self.predicted) + offsets, &mut self.predicted);
    }

    /// Corrects a particle's position. Its velocity will change to match.
    #[inline]
    pub fn correct(&mut self, slot: u32, correction: Vec3A) {
        let delta = self.delta(slot) + correction;
        set(&mut self.deltas, slot, delta);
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
        self.is_in_free_flight = false;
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
        self.is_in_free_flight = true;

        self.inverse_masses.fit(masses.len() + WIDTH);
        let (inverse_masses, padding) = self.inverse_masses.split_at_mut(masses.len());
        for (inverse_mass, mass) in inverse_masses.iter_mut().zip(masses) {
            *inverse_mass = 1.0 / mass;
        }
        padding.fill(0.0);

        let all = [
            &mut self.starts,
            &mut self.deltas,
            &mut self.predicted,
            &mut self.velocities,
            &mut self.velocity_gains,
        ];
        for column in all.into_iter().flatten() {
            column.fit(masses.len() + WIDTH);
        }

        // The indirect loads come first, in one pass. With the columns cut to one length, one
        // bounds check serves them all.
        let count = masses.len();
        let [px, py, pz] = columns.position.map(|column| &column[..count]);
        let [vx, vy, vz] = columns.velocity.map(|column| &column[..count]);
        let [x, y, z] = self.starts.each_mut().map(|column| &mut column[..count]);
        let [bx, by, bz] = self.velocities.each_mut().map(|column| &mut column[..count]);
        let [ax, ay, az] = self.velocity_gains.each_mut().map(|column| &mut column[..count]);
        let (indices, saved) = (&topology.pool_indices[..count], &pool.before_forces[..]);
        for slot in 0..count {
            let index = indices[slot] as usize;
            let (position, after) =
                ((px[index], py[index], pz[index]), (vx[index], vy[index], vz[index]));
            (x[slot], y[slot], z[slot]) = position;
            (ax[slot], ay[slot], az[slot]) = after;
            (bx[slot], by[slot], bz[slot]) = saved.get(index).map_or(after, |&it| it.into());
        }
        for axis in 0..3 {
            let (positions, origin) = (&mut self.starts[axis][..count], self.origin[axis]);
            for position in positions {
                *position -= origin;
            }
            let gains = &mut self.velocity_gains[axis][..count];
            for (gain, &before) in gains.iter_mut().zip(&*self.velocities[axis]) {
                *gain = forces.gain(before, *gain);
            }
            self.deltas[axis].fill(0.0);
            self.predicted[axis].fill(0.0);
        }
    }

    /// Turns the last substep's corrections into velocity, applies the forces, and predicts the
    /// positions at the end of the next substep.
    #[inline(always)]
    pub fn integrate<S: Simd>(&mut self, simd: S) {
        let (h, decay) = (self.h, self.velocity_decay);
        for axis in 0..3 {
            let deltas = &mut self.deltas[axis][..];
            let len = deltas.len();
            let predicted = &mut self.predicted[axis][..len];
            let velocities = &mut self.velocities[axis][..len];
            let gains = &self.velocity_gains[axis][..len];
            for_lanes!(simd, len, |lanes| {
                let delta = lanes.load(deltas);
                let correction = delta - lanes.load(predicted);
                let velocity = lanes.load(velocities) + correction * (1.0 / h);
                let velocity = velocity * decay + lanes.load(gains);
                lanes.store(velocities, velocity);
                lanes.store(deltas, delta + velocity * h);
                lanes.store(predicted, delta + velocity * h);
            });
        }
    }

    /// Puts a cloth that has flown freely where its centre of mass truly is.
    ///
    /// A substep moves a particle at its final velocity, so that one which is held stays at rest.
    /// Under a constant force and drag, the true path is longer by [`Decay::early`] × (v₀ - v₁).
    /// Over a step that sum telescopes.
    pub fn correct_free_flight(
        &mut self,
        pool: &Particles,
        topology: &Topology,
        masses: &[f32],
        drag: f32,
    ) {
        let (mut lost_momentum, mut total_mass) = (DVec3::ZERO, 0.0);
        for ((slot, &index), &mass) in (0..).zip(&topology.pool_indices).zip(masses) {
            let Some(&before) = pool.before_forces.get(index as usize) else { return };
            lost_momentum += ((before - self.velocity(slot).to_vec3()) * mass).as_dvec3();
            total_mass += f64::from(mass);
        }
        let early = f64::from(Decay::new(drag, self.h).early);
        let shift = (lost_momentum * (early / total_mass)).as_vec3a();
        if shift.is_finite() {
            self.origin += shift;
        }
    }

    /// Turns the last substep's corrections into velocity, and copies the results back to the pool.
    /// A coordinate whose motion has overflowed stops where it was.
    pub fn scatter(&mut self, pool: &mut Particles, topology: &Topology) {
        let mut columns = pool.columns_mut();
        columns.save_previous();
        let inverse_h = 1.0 / self.h;
        for axis in 0..3 {
            let (starts, deltas) = (&*self.starts[axis], &mut *self.deltas[axis]);
            let velocities = &mut *self.velocities[axis];
            let ends = deltas.iter_mut().zip(&*self.predicted[axis]);
            for (velocity, (delta, predicted)) in velocities.iter_mut().zip(ends) {
                let last = *velocity + (*delta - predicted) * inverse_h;
                (*delta, *velocity) = if last.is_finite() { (*delta, last) } else { (0.0, 0.0) };
            }
            let (origin, deltas) = (self.origin[axis], &deltas[..starts.len()]);
            let position_of = |slot: usize| origin + (starts[slot] + deltas[slot]);
            copy_by_slot(columns.position[axis], &topology.slots, position_of);
            copy_by_slot(columns.velocity[axis], &topology.slots, |slot| velocities[slot]);
        }
    }

    pub fn validate(&self, particle_count: usize) {
        let len = self.inverse_masses.len();
        let columns =
            [&self.starts, &self.deltas, &self.predicted, &self.velocities, &self.velocity_gains];
        assert!(columns.into_iter().flatten().all(|column| column.len() == len));
        // The columns are empty until the first step after a layout.
        if len > 0 {
            assert!(len >= particle_count + WIDTH, "the columns are padded");
            assert!(self.inverse_masses[particle_count..].iter().all(|&inverse| inverse == 0.0));
        }
    }
}
