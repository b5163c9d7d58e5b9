//! A cloth's part in the solver's step.

use bevy_math::Vec3A;

use super::{Sheet, packing::WIDTH};
use crate::{
    Particles,
    contact::Obstacles,
    simd::*,
    solver::{Bodies, Spread},
    step::{Steady, Tick},
};

/// A cloth that the solver moves.
pub struct ClothPool<'a> {
    /// Its springs and pins.
    pub sheet: &'a mut Sheet,
    /// Its particles.
    pub particles: &'a mut Particles,
    /// Its layers, as bits.
    pub layers: u32,
    /// Its steady forces.
    pub steady: Steady,
    /// Its step.
    pub tick: &'a Tick,
    /// What it rests on.
    pub obstacles: Obstacles<'a>,
}

/// The particles by slot, with at least a packet's width of spare ones at the end.
#[derive(Debug, Default)]
pub(super) struct State {
    /// Positions are measured from here, which keeps precision far from the world's origin.
    pub origin: Vec3A,
    positions: [Aligned; 3],
    /// Where the substep would have ended with no constraint.
    unconstrained: [Aligned; 3],
    velocities: [Aligned; 3],
    /// What the forces add to velocity in a substep.
    gained: [Aligned; 3],
    pub inverse_mass: Aligned,
    kept: f32,
    /// The length of a substep.
    pub h: f32,
}

#[inline(always)]
fn get([x, y, z]: &[Aligned; 3], slot: u32) -> Vec3A {
    Vec3A::new(x[slot as usize], y[slot as usize], z[slot as usize])
}

#[inline(always)]
fn set([x, y, z]: &mut [Aligned; 3], slot: u32, value: Vec3A) {
    (x[slot as usize], y[slot as usize], z[slot as usize]) = value.into();
}

impl State {
    pub fn position(&self, slot: u32) -> Vec3A {
        get(&self.positions, slot)
    }

    pub fn velocity(&self, slot: u32) -> Vec3A {
        get(&self.velocities, slot)
    }

    /// Where it was at the start of the substep.
    pub fn start(&self, slot: u32) -> Vec3A {
        get(&self.unconstrained, slot) - self.velocity(slot) * self.h
    }

    pub fn shift(&mut self, slot: u32, by: Vec3A) {
        let position = self.position(slot) + by;
        set(&mut self.positions, slot, position);
    }

    /// Moves a particle without giving it any speed.
    pub fn relocate(&mut self, slot: u32, by: Vec3A) {
        self.shift(slot, by);
        let unconstrained = get(&self.unconstrained, slot) + by;
        set(&mut self.unconstrained, slot, unconstrained);
    }

    /// Turns the last substep's corrections into velocity.
    fn end_step(&mut self) {
        let per_second = 1.0 / self.h;
        for axis in 0..3 {
            let ends = self.positions[axis].iter().zip(&*self.unconstrained[axis]);
            for (velocity, (position, free)) in self.velocities[axis].iter_mut().zip(ends) {
                *velocity += (position - free) * per_second;
            }
        }
    }

    /// Turns the last substep's corrections into velocity, applies the forces, and moves on.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S) {
        let (h, kept) = (self.h, self.kept);
        for axis in 0..3 {
            let (positions, free) =
                (&mut self.positions[axis][..], &mut self.unconstrained[axis][..]);
            let len = positions.len();
            let (free, velocities, gained) =
                (&mut free[..len], &mut self.velocities[axis][..len], &self.gained[axis][..len]);
            for_lanes!(simd, positions.len(), |lanes| {
                let position = lanes.load(positions);
                let velocity = lanes.load(velocities) + (position - lanes.load(free)) * (1.0 / h);
                let velocity = velocity * kept + lanes.load(gained);
                lanes.store(velocities, velocity);
                lanes.store(positions, position + velocity * h);
                lanes.store(free, position + velocity * h);
            });
        }
    }
}

impl ClothPool<'_> {
    pub(crate) fn begin(&mut self, bodies: &Bodies, h: f32) {
        let Sheet { state, weave, masses, pins, .. } = &mut *self.sheet;
        let (columns, dt) = (self.particles.columns(), self.tick.dt as f32);
        let spread = Spread::new(&self.steady, dt, h);
        (state.origin, state.kept, state.h) = (columns.position_of(0).into(), spread.kept, h);
        let State { positions, unconstrained, velocities, gained, inverse_mass, .. } = state;
        let all = [positions, unconstrained, velocities, gained].into_iter().flatten();
        all.chain([inverse_mass]).for_each(|column| column.fit(masses.len() + WIDTH));
        let (weights, spare) = state.inverse_mass.split_at_mut(masses.len());
        weights.iter_mut().zip(&*masses).for_each(|(weight, mass)| *weight = 1.0 / mass);
        spare.fill(0.0);

        for axis in 0..3 {
            let (at, after) = (columns.position[axis], columns.velocity[axis]);
            let (noted, origin) = (&self.particles.before_forces[..], state.origin[axis]);
            let slots = (state.positions[axis].iter_mut())
                .zip(&mut *state.velocities[axis])
                .zip(&mut *state.gained[axis]);
            for (((position, velocity), gained), &particle) in slots.zip(&weave.particles) {
                let after = after[particle as usize];
                let before = noted.get(particle as usize).map_or(after, |before| before[axis]);
                (*position, *velocity) = (at[particle as usize] - origin, before);
                *gained = spread.gained(before, after);
            }
        }
        // A pinned particle goes straight to its target: it gains just what the drag takes.
        for &(slot, target) in &pins.targets {
            let velocity = (target.to_vec3a() - state.origin - state.position(slot)) / dt;
            set(&mut state.velocities, slot, velocity);
            set(&mut state.gained, slot, velocity * (1.0 - spread.kept));
            state.inverse_mass[slot as usize] = 0.0;
        }
        for (free, positions) in state.unconstrained.iter_mut().zip(&state.positions) {
            free.copy_from_slice(positions);
        }
        self.sheet.find_touches(bodies, self.layers, self.obstacles, dt);
    }

    pub(crate) fn substep(&mut self, bodies: &mut Bodies, index: u32, count: u32) {
        let Sheet { state, springs, pins, settings, touches, .. } = &mut *self.sheet;
        dispatch!(self.tick.simd.get(), simd => {
            state.advance(simd);
            springs.solve(simd, &mut state.positions, &state.inverse_mass, state.h);
        });
        pins.pull_tethers(state, settings.tether);
        touches.keep_apart(state);
        touches.meet_balls(state, bodies, settings);
        let span = [index, index + 1].map(|index| index as f32 / count as f32);
        touches.meet_obstacles(state, self.obstacles, span, settings);
    }

    pub(crate) fn finish(&mut self) {
        let Sheet { state, weave, pins, .. } = &mut *self.sheet;
        let mut columns = self.particles.columns_mut();
        columns.note_previous();
        state.end_step();
        for axis in 0..3 {
            let (at, speed) = (&mut *columns.position[axis], &mut *columns.velocity[axis]);
            let (slots, origin) =
                (state.positions[axis].iter().zip(&*state.velocities[axis]), state.origin[axis]);
            for ((position, &velocity), &particle) in slots.zip(&weave.particles) {
                // A cloth that has been driven beyond what floats hold stops where it was.
                if velocity.is_finite() {
                    (at[particle as usize], speed[particle as usize]) =
                        (origin + position, velocity);
                } else {
                    speed[particle as usize] = 0.0;
                }
            }
        }
        for &(slot, target) in &pins.targets {
            columns.set_position(weave.particles[slot as usize] as usize, target);
        }
        self.sheet.tear_overstretched();
    }
}
