//! Forces, which change velocity directly.

use bevy_math::{Affine3A, Vec3};

use super::{Tick, noise};
use crate::{
    ColumnsMut, Pose,
    effect::{
        Force, Space,
        force::{Attractor, Ripple, Vortex},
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

    /// Applies the force, if it varies from place to place. It follows `steady`, which applies
    /// the others, and gives only as much speed as that drag leaves by the end of the step.
    pub fn apply(&self, columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) {
        let tick = &Tick { dt: steady.decay(tick.dt).1, ..*tick };
        dispatch!(tick.simd.get(), simd => self.apply_with(simd, columns, tick));
    }

    #[inline(always)]
    fn apply_with<S: Simd>(&self, simd: S, columns: &mut ColumnsMut, tick: &Tick) {
        match self.force {
            Force::Attractor(attractor) => {
                accelerate(simd, columns, tick, &Pull::new(attractor, self.pose));
            }
            Force::Vortex(vortex) => {
                accelerate(simd, columns, tick, &Swirl::new(vortex, self.pose))
            }
            Force::Turbulence(settings) => {
                accelerate(simd, columns, tick, &noise::Field::turbulence(settings, self.phase()));
            }
            Force::Curl(settings) => {
                accelerate(simd, columns, tick, &noise::Field::curl(settings, self.phase()));
            }
            Force::Ripple(ripple) => {
                if let Some(wave) = Wave::new(ripple, self.pose, self.time) {
                    accelerate(simd, columns, tick, &wave);
                }
            }
            Force::Gravity(_) | Force::Wind(_) | Force::Drag(_) | Force::Wander(_) => {}
        }
    }
}

/// An acceleration that depends on position. Both are in the world's frame.
pub(super) trait Acceleration {
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S>;
}

/// The one place where a local pool's particles are converted to the world and back.
#[inline(always)]
fn accelerate<S: Simd>(simd: S, columns: &mut ColumnsMut, tick: &Tick, field: &impl Acceleration) {
    let dt = tick.dt as f32;
    let local: Option<(Affine3A, Affine3A)> =
        (tick.space == Space::Local).then(|| (tick.to.to_world(), tick.to.to_local()));
    for_lanes!(simd, columns.len(), |lanes| {
        let mut position = lanes.load3(&columns.position);
        if let Some((to_world, _)) = &local {
            position = position.transformed(to_world);
        }
        let mut acceleration = field.at(simd, position);
        if let Some((_, to_local)) = &local {
            acceleration = acceleration.mapped(&to_local.matrix3);
        }
        let velocity = lanes.load3(&columns.velocity) + acceleration.times(dt);
        lanes.store3(&mut columns.velocity, velocity);
    });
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

/// The forces that are the same everywhere, summed: gravity, wind and drag. However many there
/// are, they cost one pass, which solves the velocity exactly.
#[derive(Debug, Clone, Copy, Default)]
pub struct Steady {
    /// In the pool's frame.
    pub(crate) acceleration: Vec3,
    pub(super) drag: f32,
}

impl Steady {
    /// Sums the steady ones among `forces`.
    pub fn of<'a>(forces: impl Iterator<Item = PlacedForce<'a>>, tick: &Tick) -> Self {
        let mut sum = Self::default();
        for placed in forces {
            match placed.force {
                Force::Gravity(gravity) => sum.acceleration += gravity.acceleration,
                Force::Wind(wind) => {
                    let gust = 1.0 + wind.gust * noise::over_time(placed.phase());
                    sum.acceleration += Vec3::new(wind.x, wind.y, wind.z) * gust;
                }
                Force::Drag(drag) => sum.drag += drag.rate,
                _ => {}
            }
        }
        if tick.space == Space::Local {
            sum.acceleration = tick.to.to_local().transform_vector3(sum.acceleration);
        }
        sum
    }

    /// What the drag leaves of a velocity after a time `dt`, and the velocity that a unit
    /// acceleration gives against it.
    pub(crate) fn decay(&self, dt: f64) -> (f32, f64) {
        let drag = f64::from(self.drag);
        let lost = -libm::expm1(-drag * dt);
        ((1.0 - lost) as f32, if drag > 0.0 { lost / drag } else { dt })
    }

    /// Advances dv/dt = acceleration - drag × v by one step.
    pub fn apply(&self, columns: &mut ColumnsMut, tick: &Tick) {
        let (kept, time) = self.decay(tick.dt);
        let gained = self.acceleration * time as f32;
        dispatch!(tick.simd.get(), simd => {
            for (axis, gained) in columns.velocity.iter_mut().zip(gained.to_array()) {
                if kept < 1.0 || gained != 0.0 {
                    decay(simd, axis, kept, gained);
                }
            }
        });
    }
}

#[inline(always)]
fn decay<S: Simd>(simd: S, velocity: &mut [f32], kept: f32, gained: f32) {
    for_lanes!(simd, velocity.len(), |lanes| {
        let next = lanes.load(velocity) * kept + gained;
        // Drag alone would end in subnormal numbers, which some processors handle very slowly.
        lanes.store(velocity, next.abs().simd_lt(1e-18).select(splat(simd, 0.0), next));
    });
}
