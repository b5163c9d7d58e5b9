//! Moves particles by their velocity.

use bevy_math::Vec3;

use super::{Bounds, Steady, Tick, bounds::Extremes};
use crate::{ColumnsMut, simd::*};

/// A particle that ends a time `dt` with velocity `v` has moved by `v * factor + offset`.
///
/// That is `v dt - a dt² / 2`, where `a` is the steady acceleration less the drag. It is
/// exact under gravity alone, and at terminal velocity. A drag too strong for the step
/// scales the correction down, which keeps it bounded.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    factor: f32,
    offset: Vec3,
    dt: f32,
}

impl Stride {
    pub fn new(steady: &Steady, dt: f32) -> Self {
        let half_square = 0.5 * dt * dt / (steady.drag * dt).max(1.0);
        Self {
            factor: dt + steady.drag * half_square,
            offset: -steady.acceleration * half_square,
            dt,
        }
    }

    /// Returns where particles end up, and notes that in `extremes`.
    #[inline(always)]
    pub fn take<S: Simd>(
        self,
        from: Vec3s<S>,
        velocity: Vec3s<S>,
        size: Floats<S>,
        extremes: &mut Extremes<S>,
    ) -> Vec3s<S> {
        let to = from + velocity.times(self.factor).plus(self.offset);
        extremes.add(to, to - velocity.times(self.dt), size);
        to
    }
}

/// Moves and turns a run of particles through one step, and returns their bounds.
pub fn integrate(columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) -> Bounds {
    let dt = tick.dt as f32;
    columns.note_previous();
    let elders = columns.elders();
    let mut bounds = dispatch!(tick.simd.get(), simd => advance(simd, columns, steady, dt));

    // A newborn has lived only its share of the step. So it keeps only that share of what the
    // forces did, users' systems included, and no step shows as a band in a stream.
    for index in elders..columns.len() {
        let born = columns.newborn[index - elders];
        let velocity = born.velocity + (columns.velocity_of(index) - born.velocity) * born.share;
        let Stride { factor, offset, .. } = Stride::new(steady, dt * born.share);
        columns.set_velocity(index, velocity);
        let (from, size) = (columns.position_of(index), columns.size[index]);
        let to = from + velocity * factor + offset;
        columns.set_position(index, to);
        bounds.merge(Bounds { min: from.min(to), max: from.max(to), size });
        if let Some(rotation) = columns.rotation.get_mut(index) {
            *rotation += columns.spin[index] * dt * born.share;
        }
    }
    bounds
}

#[inline(always)]
fn advance<S: Simd>(simd: S, columns: &mut ColumnsMut, steady: &Steady, dt: f32) -> Bounds {
    let stride = Stride::new(steady, dt);
    let mut extremes = Extremes::new(simd);
    // Cut to one length, the columns share a check of bounds and stay in registers.
    let len = columns.elders();
    let [x, y, z] = &mut columns.position;
    let mut positions = [&mut x[..len], &mut y[..len], &mut z[..len]];
    let [x, y, z] = &columns.velocity;
    let (velocities, sizes) = ([&x[..len], &y[..len], &z[..len]], &columns.size[..len]);
    for_lanes!(simd, len, |lanes| {
        let (from, velocity) = (lanes.load3(&positions), lanes.load3(&velocities));
        lanes.store3(&mut positions, stride.take(from, velocity, lanes.load(sizes), &mut extremes));
    });
    turn(simd, columns, dt);
    extremes.finish()
}

/// Turns the particles that were born before this step.
#[inline(always)]
pub(super) fn turn<S: Simd>(simd: S, columns: &mut ColumnsMut, dt: f32) {
    for_lanes!(simd, columns.elders().min(columns.rotation.len()), |lanes| {
        use std::f32::consts::TAU;
        let angle = lanes.load(columns.rotation) + lanes.load(columns.spin) * dt;
        // Whole turns are dropped, so that an old particle's angle stays precise.
        lanes.store(columns.rotation, angle - (angle * (1.0 / TAU) + 0.5).floor() * TAU);
    });
}
