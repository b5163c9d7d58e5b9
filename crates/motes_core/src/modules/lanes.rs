//! What a module's kernel sees: whole particles, one in each lane of a vector.

use bevy_math::{Affine3A, Mat3A};

use super::{start::BlockStart, volume::FieldVolume};
use crate::{
    particles::ColumnsMut,
    random::{Channel, mix_lanes},
    simd::*,
    step::{Space, StepContext},
};

/// What is the same for every particle that one force acts on in a step.
pub(crate) struct ForcePass<'a> {
    /// `None` for a pool in world space.
    local: Option<LocalFrame>,
    volume: Option<&'a FieldVolume>,
    /// It is there for a module that has `READS_START`.
    pub start: Option<&'a BlockStart>,
    gain: f32,
    emitter_seed: u32,
}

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
        Self { local, volume, start: None, gain, emitter_seed }
    }
}

/// One vector of particles. Nothing is loaded until a kernel asks for it.
pub(super) struct ParticleLanes<'a, 'c, S: Simd> {
    /// Loads and stores any attribute, as in `lanes.load(columns.size)`.
    pub lanes: Lanes<S>,
    /// Their positions and velocities are in the pool's frame.
    pub columns: &'a mut ColumnsMut<'c>,
    pass: &'a ForcePass<'a>,
}

impl<'a, 'c, S: Simd> ParticleLanes<'a, 'c, S> {
    #[inline(always)]
    pub fn new(lanes: Lanes<S>, columns: &'a mut ColumnsMut<'c>, pass: &'a ForcePass) -> Self {
        Self { lanes, columns, pass }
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
        match self.pass.start {
            Some(start) => self.lanes.load3(&start.velocity),
            None => self.velocity(),
        }
    }

    /// The fraction of what the forces do that each will keep: less than 1 for a newborn.
    #[inline(always)]
    pub fn share(&self) -> Floats<S> {
        match self.pass.start {
            Some(start) => self.lanes.load(&start.share),
            None => splat(self.simd(), 1.0),
        }
    }

    /// Takes back a fraction of the way that each goes at its start velocity.
    #[inline(always)]
    fn shorten_early_drift(&mut self, fraction: Floats<S>) {
        let (lanes, early) = (self.lanes, self.pass.start.map_or(0.0, |start| start.early));
        if early > 0.0 {
            let back = self.start_velocity() * (fraction * self.share() * early);
            let ColumnsMut { position, previous, .. } = &mut *self.columns;
            lanes.store3(position, lanes.load3(position) - back);
            if !previous[0].is_empty() {
                lanes.store3(previous, lanes.load3(previous) - back);
            }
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
            self.shorten_early_drift(spare / (start_speed + spare + 1e-30));
        }
    }

    /// Random bits that are the same for a particle's whole life. A channel has eight draws.
    #[inline(always)]
    pub fn random_bits(&self, channel: Channel, draw: u32) -> Words<S> {
        let keys = self.lanes.load_words(self.columns.key);
        let state = mix_lanes::<S>(mix_lanes::<S>(keys) ^ self.pass.emitter_seed);
        mix_lanes::<S>(state + channel.salt(draw))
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
        if let Some(frame) = &self.pass.local {
            acceleration = acceleration.mapped(&frame.acceleration_to_local);
        }
        self.set_velocity(self.velocity() + acceleration.times(self.pass.gain));
    }

    /// Adds a force field's drag, weighted by its shape. It is solved together with all other forces
    /// once they have acted.
    #[inline(always)]
    pub fn add_drag(&mut self, rate: f32) {
        let sum = self.lanes.load(self.columns.field_drag) + self.weight() * rate;
        self.lanes.store(self.columns.field_drag, sum);
    }
}

/// 1 at no distance, a half at `falloff`, and the inverse square far beyond.
#[inline(always)]
pub(super) fn fade<S: Simd>(simd: S, distance: Floats<S>, falloff: f32) -> Floats<S> {
    let ratio = distance * (1.0 / falloff);
    splat(simd, 1.0) / (ratio * ratio + 1.0)
}
