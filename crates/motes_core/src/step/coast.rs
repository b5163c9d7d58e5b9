//! A whole step in one loop, for particles that feel only the steady forces. A large pool waits on
//! memory, and this asks for all of its columns at once.

use super::{
    Bounds, Steady, Tick,
    bounds::Extremes,
    integrate::{Stride, turn},
};
use crate::{ColumnsMut, simd::*};

/// Does to a run what [`Steady::apply`], [`integrate`](super::integrate()), [`age`](super::age())
/// and [`mark_dead`](super::mark_dead) would, and returns its bounds. It leaves alone a run that has
/// newborn or previous positions.
pub fn coast(columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) -> Option<Bounds> {
    if !columns.newborn.is_empty() || !columns.previous[0].is_empty() {
        return None;
    }
    Some(dispatch!(tick.simd.get(), simd => advance(simd, columns, steady, tick)))
}

#[inline(always)]
fn advance<S: Simd>(simd: S, columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) -> Bounds {
    let (dt, len) = (tick.dt as f32, columns.len());
    let (kick, stride) = (steady.kick(tick), Stride::new(steady, dt));
    let mut extremes = Extremes::new(simd);
    let [x, y, z] = &mut columns.position;
    let mut positions = [&mut x[..len], &mut y[..len], &mut z[..len]];
    let [x, y, z] = &mut columns.velocity;
    let mut velocities = [&mut x[..len], &mut y[..len], &mut z[..len]];
    let (ages, lifetimes) = (&mut columns.age[..len], &columns.lifetime[..len]);
    let sizes = &columns.size[..len];
    columns.dead.fill(0);
    for_lanes!(simd, len, |lanes| {
        let (position, mut velocity) = (lanes.load3(&positions), lanes.load3(&velocities));
        let (age, lifetime, size) =
            (lanes.load(ages) + dt, lanes.load(lifetimes), lanes.load(sizes));
        if let Some(kick) = kick {
            velocity = kick.on(velocity);
            lanes.store3(&mut velocities, velocity);
        }
        lanes.store3(&mut positions, stride.take(position, velocity, size, &mut extremes));
        lanes.store(ages, age);
        columns.dead[lanes.start / 64] |= lanes.dead(age, lifetime) << (lanes.start % 64);
    });
    turn(simd, columns, dt);
    extremes.finish()
}
