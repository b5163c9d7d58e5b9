//! What a module's kernel sees: whole particles, one in each lane of a vector.

use bevy_math::{Affine3A, Mat3A};

use super::{
    arguments::{Number, Vector},
    start::Start,
    volume::FieldVolume,
};
use crate::{
    formula::Arguments,
    particles::ColumnsMut,
    random::{Channel, RngLanes},
    simd::*,
    step::{Space, StepContext},
};

/// What is the same for every particle that one force acts on in a step.
#[derive(Clone, Copy)]
pub(crate) struct ForcePass<'a> {
    /// `None` for a pool in world space.
    local: Option<LocalFrame>,
    volume: Option<&'a FieldVolume>,
    /// What its formulas have given the particles, if it has any.
    pub arguments: Arguments<'a>,
    dt: f32,
    gain: f32,
    emitter_seed: u32,
}

#[derive(Clone, Copy)]
struct LocalFrame {
    to_world: Affine3A,
    /// These two are of `StepContext::force_pose`.
    velocity_to_world: Mat3A,
    acceleration_to_local: Mat3A,
}

impl<'a> ForcePass<'a> {
    /// `gain` is that of `PoolForces`.
    pub fn new(
        step: &StepContext,
        volume: Option<&'a FieldVolume>,
        gain: f32,
        emitter_seed: u32,
    ) -> Self {
        let local = match step.space {
            Space::World => None,
            Space::Local => {
                let force_pose = step.force_pose();
                Some(LocalFrame {
                    to_world: step.to.to_world(),
                    velocity_to_world: force_pose.to_world().matrix3,
                    acceleration_to_local: force_pose.to_local().matrix3,
                })
            }
        };
        Self {
            local,
            volume,
            arguments: Arguments::default(),
            dt: step.dt as f32,
            gain,
            emitter_seed,
        }
    }
}

/// One vector of particles. Nothing is loaded until a kernel asks for it.
pub(super) struct ParticleLanes<'a, 'c, S: Simd> {
    /// Loads and stores any attribute, as in `lanes.load(columns.size)`.
    pub lanes: Lanes<S>,
    /// Their positions and velocities are in the pool's frame.
    pub columns: &'a mut ColumnsMut<'c>,
    pass: &'a ForcePass<'a>,
    start: Start<'a>,
}

impl<'a, 'c, S: Simd> ParticleLanes<'a, 'c, S> {
    #[inline(always)]
    pub fn new(
        lanes: Lanes<S>,
        columns: &'a mut ColumnsMut<'c>,
        pass: &'a ForcePass,
        start: &'a mut Start,
    ) -> Self {
        let start = Start { drag: &mut *start.drag, ..*start };
        Self { lanes, columns, pass, start }
    }

    /// Each one's value of a setting.
    #[inline(always)]
    pub fn number(&self, number: Number) -> Floats<S> {
        match number.argument {
            Some(nth) => self.lanes.load(self.pass.arguments.column(nth)) * number.value,
            None => splat(self.simd(), number.value),
        }
    }

    /// 1 over that.
    #[inline(always)]
    pub fn inverse(&self, number: Number) -> Floats<S> {
        match number.argument {
            Some(_) => splat(self.simd(), 1.0) / self.number(number),
            None => splat(self.simd(), 1.0 / number.value),
        }
    }

    /// Each one's value of a setting that is a vector.
    #[inline(always)]
    pub fn vector(&self, vector: Vector) -> Vec3s<S> {
        let Some(first) = vector.argument else { return Vec3s::splat(self.simd(), vector.value) };
        let given = self.pass.arguments;
        self.lanes
            .load3(&[given.column(first), given.column(first + 1), given.column(first + 2)])
            .plus(vector.value)
    }

    /// The same, of length 1.
    #[inline(always)]
    pub fn direction(&self, axis: Vector) -> Vec3s<S> {
        let vector = self.vector(axis);
        if axis.argument.is_some() { vector.direction_and_length().0 } else { vector }
    }

    /// The length of the step.
    #[inline(always)]
    pub fn dt(&self) -> f32 {
        self.pass.dt
    }

    #[inline(always)]
    pub fn simd(&self) -> S {
        self.lanes.simd
    }

    /// In the world, in the middle of the step.
    #[inline(always)]
    pub fn position(&self) -> Vec3s<S> {
        let position = self.lanes.load3(&self.columns.position);
        match &self.pass.local {
            Some(frame) => position.transformed(&frame.to_world),
            None => position,
        }
    }

    /// In the pool's frame, with what the forces before this one have done in this step.
    #[inline(always)]
    pub fn velocity(&self) -> Vec3s<S> {
        self.lanes.load3(&self.columns.velocity)
    }

    /// In the pool's frame, before any force in this step.
    #[inline(always)]
    pub fn start_velocity(&self) -> Vec3s<S> {
        self.lanes.load3(&self.start.velocity)
    }

    /// The fraction of what the forces do that each will keep: less than 1 for a newborn.
    #[inline(always)]
    pub fn share(&self) -> Floats<S> {
        self.lanes.load(self.start.share)
    }

    /// Moves each by an offset in the pool's frame, which is part of its path in this step.
    #[inline(always)]
    fn shift(&mut self, offset: Vec3s<S>) {
        let (lanes, ColumnsMut { position, previous, .. }) = (self.lanes, &mut *self.columns);
        lanes.store3(position, lanes.load3(position) + offset);
        if self.start.early > 0.0 && !previous[0].is_empty() {
            lanes.store3(previous, lanes.load3(previous) + offset);
        }
    }

    /// The seconds that each lives through in this step.
    #[inline(always)]
    pub fn seconds(&self) -> Floats<S> {
        self.share() * self.dt()
    }

    /// Moves each by an offset in the world, for a [`ForceKind::Motion`](super::ForceKind::Motion). The
    /// velocity of that is added to its own until the next step.
    #[inline(always)]
    pub fn carry(&mut self, offset: Vec3s<S>) {
        let (lanes, offset) = (self.lanes, self.in_pool(offset));
        let velocity = offset * (splat(self.simd(), 1.0) / self.seconds());
        self.shift(offset);
        if let Some((_, carried)) = self.columns.carried() {
            lanes.store3(carried, lanes.load3(carried) + velocity);
        }
    }

    /// Takes a velocity or an offset from the world to the pool's frame.
    #[inline(always)]
    pub fn in_pool(&self, vector: Vec3s<S>) -> Vec3s<S> {
        match &self.pass.local {
            Some(frame) => vector.mapped(&frame.acceleration_to_local),
            None => vector,
        }
    }

    /// Takes a velocity or an offset from the pool's frame to the world's axes and units.
    #[inline(always)]
    pub fn in_world(&self, vector: Vec3s<S>) -> Vec3s<S> {
        match &self.pass.local {
            Some(frame) => vector.mapped(&frame.velocity_to_world),
            None => vector,
        }
    }

    /// In the pool's frame.
    #[inline(always)]
    pub fn set_velocity(&mut self, velocity: Vec3s<S>) {
        self.lanes.store3(&mut self.columns.velocity, velocity);
    }

    /// Takes up to `loss` from each speed in a whole step. A particle that stops before the end of the
    /// step goes only as far as it had by then.
    ///
    /// It removes a part of the velocity, since an opposing acceleration would not leave exactly zero.
    #[inline(always)]
    pub fn brake(&mut self, loss: Floats<S>) {
        let (zero, one) = (splat(self.simd(), 0.0), splat(self.simd(), 1.0));
        let (start, velocity, share) = (self.start_velocity(), self.velocity(), self.share());
        let (reached, loss) = (velocity - (velocity - start) * (one - share), loss * share);
        let (_, speed) = self.in_world(reached).direction_and_length();
        let part_lost = min(loss / max(speed, splat(self.simd(), 1e-12)), one);
        self.set_velocity(velocity - reached * (part_lost / share));
        let spare = max(loss - speed, zero);
        if spare.simd_gt(0.0).any_true() {
            let (_, start_speed) = self.in_world(start).direction_and_length();
            let fraction_at_rest = spare / (start_speed + spare + 1e-30);
            self.shift(start * (fraction_at_rest * share * -self.start.early));
        }
    }

    /// Random bits that are the same for a particle's whole life. A channel has eight draws.
    #[inline(always)]
    pub fn random_bits(&self, channel: Channel, draw: u32) -> Words<S> {
        let keys = self.lanes.load_words(self.columns.key);
        RngLanes::<S>::new(self.pass.emitter_seed, keys).bits(channel, draw)
    }

    /// How far each is within the force field's shape, from 0 to 1. It is 1 where there is none.
    #[inline(always)]
    pub fn weight(&self) -> Floats<S> {
        match self.pass.volume {
            Some(volume) => volume.weight(self.simd(), self.position()),
            None => splat(self.simd(), 1.0),
        }
    }

    /// The velocity that a unit of acceleration gives in this step, after drag and
    /// `EffectModifiers::scale`.
    #[inline(always)]
    pub fn gain(&self) -> f32 {
        self.pass.gain
    }

    /// Applies an acceleration in the world for the step, weighted by the force field's shape.
    #[inline(always)]
    pub fn accelerate(&mut self, mut acceleration: Vec3s<S>) {
        if self.pass.volume.is_some() {
            acceleration = acceleration * self.weight();
        }
        self.set_velocity(self.velocity() + self.in_pool(acceleration).times(self.pass.gain));
    }

    /// Adds drag, weighted by the force field's shape. It is solved together with all other forces
    /// once they have acted.
    #[inline(always)]
    pub fn add_drag(&mut self, rate: Floats<S>) {
        let sum = self.lanes.load(self.start.drag) + self.weight() * rate;
        self.lanes.store(self.start.drag, sum);
    }

    /// 1 at no distance, a half at `falloff`, and the inverse square far beyond.
    #[inline(always)]
    pub fn fade(&self, distance: Floats<S>, falloff: Number) -> Floats<S> {
        let ratio = distance * self.inverse(falloff);
        splat(self.simd(), 1.0) / (ratio * ratio + 1.0)
    }
}
