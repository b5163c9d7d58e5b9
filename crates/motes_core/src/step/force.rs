//! Forces, which change velocity directly.

use bevy_math::{Affine3A, Vec3};

use super::{Steady, Tick, Zone, noise, vector_field::Volume};
use crate::{
    ColumnsMut, Pose,
    effect::{
        Force, Space,
        force::{Attractor, Noise, Ripple, Vortex},
    },
    simd::*,
};

/// A force, with the pose and the clock of the emitter or field that holds it.
#[derive(Debug, Clone, Copy)]
pub struct PlacedForce<'a> {
    /// The force.
    pub force: &'a Force,
    /// The frame of its centre and axis.
    pub pose: &'a Pose,
    /// Seconds since its holder started.
    pub time: f64,
    /// Added to the phase of its noise.
    pub phase_offset: f64,
    /// Multiplies its strength and the size of its noise.
    pub scale: f32,
    /// Where it acts, if not everywhere.
    pub zone: Option<&'a Zone>,
}

impl Force {
    /// How many times a second its noise changes.
    pub(super) fn tempo(&self) -> f32 {
        match self {
            Self::Wind(wind) => wind.gust_rate,
            Self::Turbulence(noise) | Self::Curl(noise) => noise.change,
            Self::Wander(wander) => wander.change,
            _ => 0.0,
        }
    }
}

impl PlacedForce<'_> {
    fn phase(&self) -> f64 {
        self.time * f64::from(self.force.tempo()) + self.phase_offset
    }

    /// Its acceleration, if that is the same throughout its zone.
    pub(super) fn uniform(&self) -> Option<Vec3> {
        match self.force {
            Force::Gravity(gravity) => Some(gravity.acceleration),
            Force::Wind(wind) => {
                let gust = 1.0 + wind.gust * noise::over_time(self.phase());
                Some(Vec3::new(wind.x, wind.y, wind.z) * gust)
            }
            _ => None,
        }
    }

    /// Applies the force, if it varies from place to place. It follows `steady`, which applies
    /// the others, and gives only as much speed as that drag leaves by the end of the step.
    pub fn apply(&self, columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) {
        if let (Force::Drag(drag), Some(zone)) = (self.force, self.zone) {
            let lost = -libm::expm1f(-drag.rate * tick.dt as f32);
            return dispatch!(tick.simd.get(), simd => slow(simd, columns, tick, zone, lost));
        }
        let tick = &Tick { dt: steady.decay(tick.dt).1, ..*tick };
        dispatch!(tick.simd.get(), simd => self.apply_with(simd, columns, tick));
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, columns: &mut ColumnsMut, tick: &Tick) {
        let (pose, phase) = (self.pose, self.phase());
        let resized = |noise: &Noise| Noise { size: noise.size * self.scale, ..*noise };
        match self.force {
            Force::Attractor(it) => self.accelerate(simd, columns, tick, &Pull::new(it, pose)),
            Force::Vortex(it) => self.accelerate(simd, columns, tick, &Swirl::new(it, pose)),
            Force::Turbulence(it) => {
                self.accelerate(
                    simd,
                    columns,
                    tick,
                    &noise::Field::turbulence(&resized(it), phase),
                );
            }
            Force::Curl(it) => {
                self.accelerate(simd, columns, tick, &noise::Field::curl(&resized(it), phase));
            }
            Force::Ripple(ripple) => {
                if let Some(wave) = Wave::new(ripple, pose, self.time) {
                    self.accelerate(simd, columns, tick, &wave);
                }
            }
            Force::VectorField(field) => {
                if let Some(volume) = Volume::new(field, pose) {
                    self.accelerate(simd, columns, tick, &volume);
                }
            }
            Force::Gravity(_) | Force::Wind(_) => {
                if let Some(uniform) = self.zone.and_then(|_| self.uniform()) {
                    self.accelerate(simd, columns, tick, &uniform);
                }
            }
            Force::Drag(_) | Force::Wander(_) => {}
        }
    }

    /// The one place where a local pool's accelerations are converted from the world.
    #[inline(always)]
    fn accelerate<S: Simd>(
        &self,
        simd: S,
        columns: &mut ColumnsMut,
        tick: &Tick,
        field: &impl Acceleration,
    ) {
        let gain = tick.dt as f32 * self.scale;
        let local: Option<(Affine3A, Affine3A)> =
            (tick.space == Space::Local).then(|| (tick.to.to_world(), tick.to.to_local()));
        for_lanes!(simd, columns.len(), |lanes| {
            let mut position = lanes.load3(&columns.position);
            if let Some((to_world, _)) = &local {
                position = position.transformed(to_world);
            }
            let mut acceleration = field.at(simd, position);
            if let Some(zone) = self.zone {
                acceleration = acceleration * zone.weight(simd, position);
            }
            if let Some((_, to_local)) = &local {
                acceleration = acceleration.mapped(&to_local.matrix3);
            }
            let velocity = lanes.load3(&columns.velocity) + acceleration.times(gain);
            lanes.store3(&mut columns.velocity, velocity);
        });
    }
}

/// Drag within a zone. At full weight it takes away the part `lost` of the velocity.
#[inline(always)]
fn slow<S: Simd>(simd: S, columns: &mut ColumnsMut, tick: &Tick, zone: &Zone, lost: f32) {
    let to_world = tick.pool_pose().to_world();
    for_lanes!(simd, columns.len(), |lanes| {
        let weight = zone.weight(simd, lanes.load3(&columns.position).transformed(&to_world));
        let velocity = lanes.load3(&columns.velocity) * (weight * -lost + 1.0);
        lanes.store3(&mut columns.velocity, velocity);
    });
}

/// An acceleration that depends on position. Both are in the world's frame.
pub(super) trait Acceleration {
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S>;
}

impl Acceleration for Vec3 {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, _: Vec3s<S>) -> Vec3s<S> {
        Vec3s::splat(simd, *self)
    }
}

/// 1 at no distance, a half at `falloff`, and the inverse square far beyond.
#[inline(always)]
fn fade<S: Simd>(simd: S, distance: Floats<S>, falloff: f32) -> Floats<S> {
    let ratio = distance * (1.0 / falloff);
    splat(simd, 1.0) / (ratio * ratio + 1.0)
}

struct Pull(Attractor);

impl Pull {
    fn new(attractor: &Attractor, pose: &Pose) -> Self {
        let falloff = scaled(attractor.falloff, pose);
        Self(Attractor { center: pose.point(attractor.center), falloff, ..*attractor })
    }
}

impl Acceleration for Pull {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let (outward, distance) = position.plus(-self.0.center).direction_and_length();
        outward * (fade(simd, distance, self.0.falloff) * -self.0.strength)
    }
}

struct Swirl(Vortex);

impl Swirl {
    fn new(vortex: &Vortex, pose: &Pose) -> Self {
        Self(Vortex {
            center: pose.point(vortex.center),
            axis: (pose.rotation * vortex.axis).normalize_or_zero(),
            falloff: scaled(vortex.falloff, pose),
            ..*vortex
        })
    }
}

impl Acceleration for Swirl {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let axis = Vec3s::splat(simd, self.0.axis);
        let offset = position.plus(-self.0.center);
        let (outward, distance) = (offset - axis * offset.dot(axis)).direction_and_length();
        (axis.cross(outward).times(self.0.strength) - outward.times(self.0.pull))
            * fade(simd, distance, self.0.falloff)
    }
}

/// A ripple at one moment.
struct Wave {
    center: Vec3,
    crest: f32,
    width: f32,
    strength: f32,
}

impl Wave {
    fn new(ripple: &Ripple, pose: &Pose, time: f64) -> Option<Self> {
        let since = time - f64::from(ripple.start);
        let crest = (since % f64::from(ripple.every)) as f32 * ripple.speed;
        (since >= 0.0 && crest < ripple.range).then(|| Self {
            center: pose.point(ripple.center),
            crest: crest * pose.size_scale(),
            width: scaled(ripple.width, pose),
            strength: ripple.strength * (1.0 - crest / ripple.range),
        })
    }
}

impl Acceleration for Wave {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let (outward, distance) = position.plus(-self.center).direction_and_length();
        let off_crest = (distance - self.crest) * (1.0 / self.width);
        let bump = max(-(off_crest * off_crest) + 1.0, splat(simd, 0.0));
        outward * (bump * bump * self.strength)
    }
}

/// A force's length in the world. It is never zero, so it is safe to divide by.
fn scaled(length: f32, pose: &Pose) -> f32 {
    length * pose.size_scale().max(1e-6)
}

/// Slows each particle that is faster than `limit`, keeping its direction.
pub fn limit_speed(columns: &mut ColumnsMut, limit: f32, tick: &Tick) {
    let limit = if tick.space == Space::World { limit * tick.scale } else { limit };
    dispatch!(tick.simd.get(), simd => for_lanes!(simd, columns.len(), |lanes| {
        let velocity = lanes.load3(&columns.velocity);
        let speed = max(velocity.dot(velocity).sqrt(), splat(simd, 1e-12));
        let kept = min(splat(simd, limit) / speed, splat(simd, 1.0));
        lanes.store3(&mut columns.velocity, velocity * kept);
    }));
    columns
        .newborn
        .iter_mut()
        .for_each(|born| born.velocity = born.velocity.clamp_length_max(limit));
}
