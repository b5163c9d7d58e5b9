//! Forces, which change velocity directly.

use bevy_math::{Affine3A, Vec3};

use super::{NoiseField, Pattern, Steady, Tick, Zone, noise, vector_field::Volume};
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

/// A force as it stands in the world in one step. Both back ends work from this.
pub enum Law<'a> {
    /// A pull toward a point.
    Attractor(Attractor),
    /// A swirl about an axis.
    Vortex(Vortex),
    /// Turbulence, or its curl.
    Noise(NoiseField),
    /// A ripple.
    Wave(Wave),
    /// A vector field.
    Volume(Volume<'a>),
    /// One acceleration throughout a zone.
    Uniform(Vec3),
    /// The part of the velocity that is lost within a zone.
    Drag(f32),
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

impl<'a> PlacedForce<'a> {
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

    /// Whether [`Steady`] has all of it.
    pub fn is_steady(&self) -> bool {
        self.zone.is_none()
            && matches!(self.force, Force::Gravity(_) | Force::Wind(_) | Force::Drag(_))
    }

    /// What it does in this step, if that varies from place to place. [`Steady`] has the rest.
    pub fn law(&self, tick: &Tick) -> Option<Law<'a>> {
        let pose = self.pose;
        let noise = |pattern, it: &Noise| {
            NoiseField::new(pattern, &Noise { size: it.size * self.scale, ..*it }, self.phase())
        };
        Some(match self.force {
            Force::Attractor(it) => Law::Attractor(Attractor {
                center: pose.point(it.center),
                falloff: scaled(it.falloff, pose),
                ..*it
            }),
            Force::Vortex(it) => Law::Vortex(Vortex {
                center: pose.point(it.center),
                axis: (pose.rotation * it.axis).normalize_or_zero(),
                falloff: scaled(it.falloff, pose),
                ..*it
            }),
            Force::Turbulence(it) => Law::Noise(noise(Pattern::Turbulence, it)),
            Force::Curl(it) => Law::Noise(noise(Pattern::Curl, it)),
            Force::Ripple(it) => Law::Wave(Wave::new(it, pose, self.time)?),
            Force::VectorField(it) => Law::Volume(Volume::new(it, pose)?),
            Force::Gravity(_) | Force::Wind(_) => {
                Law::Uniform(self.zone.and_then(|_| self.uniform())?)
            }
            Force::Drag(it) => {
                Law::Drag(self.zone.map(|_| -libm::expm1f(-it.rate * tick.dt as f32))?)
            }
            Force::Wander(_) => return None,
        })
    }

    /// The velocity that a unit of its acceleration gives. It follows `steady`, and gives only as
    /// much as that drag leaves by the end of the step.
    pub fn gain(&self, steady: &Steady, tick: &Tick) -> f32 {
        steady.decay(tick.dt).1 as f32 * self.scale
    }

    /// Applies its [`law`](Self::law).
    pub fn apply(&self, columns: &mut ColumnsMut, steady: &Steady, tick: &Tick) {
        let Some(law) = self.law(tick) else { return };
        let step = (tick, self.gain(steady, tick));
        dispatch!(tick.simd.get(), simd => match (&law, self.zone) {
            (Law::Attractor(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Vortex(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Noise(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Wave(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Volume(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Uniform(it), _) => self.accelerate(simd, columns, step, it),
            (Law::Drag(lost), Some(zone)) => slow(simd, columns, tick, zone, *lost),
            (Law::Drag(_), None) => {}
        });
    }

    /// The one place where a local pool's accelerations are converted from the world.
    #[inline(always)]
    fn accelerate<S: Simd>(
        &self,
        simd: S,
        columns: &mut ColumnsMut,
        (tick, gain): (&Tick, f32),
        field: &impl Acceleration,
    ) {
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

impl Acceleration for Attractor {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let (outward, distance) = position.plus(-self.center).direction_and_length();
        outward * (fade(simd, distance, self.falloff) * -self.strength)
    }
}

impl Acceleration for Vortex {
    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, position: Vec3s<S>) -> Vec3s<S> {
        let axis = Vec3s::splat(simd, self.axis);
        let offset = position.plus(-self.center);
        let (outward, distance) = (offset - axis * offset.dot(axis)).direction_and_length();
        (axis.cross(outward).times(self.strength) - outward.times(self.pull))
            * fade(simd, distance, self.falloff)
    }
}

/// A ripple at one moment.
pub struct Wave {
    /// Where it started.
    pub center: Vec3,
    /// How far it has come.
    pub crest: f32,
    /// How far it pushes, ahead and behind.
    pub width: f32,
    /// The acceleration at the crest.
    pub strength: f32,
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
    let limit = limit * tick.pool_scale();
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
