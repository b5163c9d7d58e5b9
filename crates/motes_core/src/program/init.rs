//! The kernels that give newborn particles their values.

use bevy_math::Vec3;

use crate::{
    effect::{Emitter, Shape, Value},
    emission::{BirthOrigin, ShapeSampler, ShapeTables, Spawner},
    particles::{ColumnsMut, Newborn, Rgba8, mirror_bits, set_vector_at},
    pose::Pose,
    random::{Channel, Rng},
    step::{Space, StepContext},
};

/// What an emitter's init ops read.
#[derive(Clone, Copy)]
pub(super) struct Initializer<'a> {
    pub settings: &'a Emitter,
    /// That of the settings, unless the game has given a mesh in its place.
    pub shape: &'a Shape,
    pub shape_tables: Option<&'a ShapeTables>,
    pub spawner: &'a Spawner,
}

/// Each of these takes a view of newborn particles alone.
impl Initializer<'_> {
    /// Places each particle, and sends it off, at the emitter's pose at its own moment.
    pub fn launch(&self, columns: &mut ColumnsMut, step: &StepContext) {
        let settings = self.settings;
        let (from, to) = (self.birth_pose(&step.from), self.birth_pose(&step.to));
        let is_moving = from != to;
        let inherits = settings.inherit_velocity != 0.0 && settings.space == Space::World;
        let needs_shape = !matches!(self.shape, Shape::Point) || settings.speed != Value::ZERO;
        let sampler = ShapeSampler::new(self.shape, self.shape_tables);
        let max_speed = settings.max_speed * step.pool_scale();
        let keeps_orientation =
            columns.up[0].len() + columns.heading[0].len() + columns.mirror.len() > 0;
        for index in 0..columns.len() {
            let born = columns.newborn[index];
            let rng = self.rng(born.seed);
            let (place, heading) = if needs_shape {
                sampler.sample(rng, columns.key[index])
            } else {
                Default::default()
            };
            let velocity = heading * settings.speed.sample(rng, Channel::Speed)
                + Vec3::new(
                    settings.velocity.x.sample(rng, Channel::VelocityX),
                    settings.velocity.y.sample(rng, Channel::VelocityY),
                    settings.velocity.z.sample(rng, Channel::VelocityZ),
                );
            let (pose, carried) = match self.spawner.origin_of_newborn(&born) {
                Some(origin) => in_pool_frame(origin, born.share, step),
                None => (
                    if is_moving { to.lerp(&from, born.share) } else { to },
                    if inherits { step.velocity_of(place) } else { Vec3::ZERO },
                ),
            };
            let mut velocity = pose.vector(velocity);
            if settings.inherit_velocity != 0.0 {
                velocity += carried * settings.inherit_velocity;
            }
            if max_speed.is_finite() {
                velocity = velocity.clamp_length_max(max_speed);
            }
            if keeps_orientation {
                orient(columns, index, &pose, velocity);
            }
            columns.set_position(index, pose.point(place));
            columns.set_velocity(index, velocity);
            columns.newborn[index] = Newborn { velocity, scale: pose.size_scale(), ..born };
        }
        self.record_origins(columns);
    }

    /// Fills those of the seed, strand and tint attributes that the pool stores.
    fn record_origins(&self, columns: &mut ColumnsMut) {
        let origin = |born: &Newborn| self.spawner.origin_of_newborn(born);
        for (seed, born) in columns.seed.iter_mut().zip(&*columns.newborn) {
            *seed = born.seed;
        }
        for (strand, born) in columns.strand.iter_mut().zip(&*columns.newborn) {
            *strand = origin(born).map_or(self.spawner.own_strand(), |origin| origin.strand);
        }
        for (tint, born) in columns.tint.iter_mut().zip(&*columns.newborn) {
            *tint = origin(born).map_or(0, |it| it.origin.tint.to_tint());
        }
    }

    /// Sets each value of a column from its particle's record.
    #[inline(always)]
    pub fn fill<T>(
        &self,
        column: &mut [T],
        newborn: &[Newborn],
        value: impl Fn(Rng, &Newborn) -> T,
    ) {
        for (own, born) in column.iter_mut().zip(newborn) {
            *own = value(self.rng(born.seed), born);
        }
    }

    pub fn set_sizes(&self, columns: &mut ColumnsMut) {
        self.fill(columns.size, columns.newborn, |rng, born| {
            let inherited = self.spawner.origin_of_newborn(born).map_or(1.0, |it| it.origin.size);
            self.size(rng) * born.scale * inherited
        });
    }

    pub fn set_colors(&self, columns: &mut ColumnsMut) {
        for ((color, &key), born) in
            columns.color.iter_mut().zip(columns.key).zip(&*columns.newborn)
        {
            let own = self.color(self.rng(born.seed), key);
            *color =
                self.spawner.origin_of_newborn(born).map_or(own, |it| own.times(it.origin.tint));
        }
    }
}

/// One particle's values.
impl Initializer<'_> {
    #[inline(always)]
    pub fn rng(&self, particle_seed: u32) -> Rng {
        Rng::new(self.spawner.seed(), particle_seed)
    }

    /// The map from the emitter's frame to the pool's.
    pub fn birth_pose(&self, emitter: &Pose) -> Pose {
        match self.settings.space {
            Space::World => *emitter,
            Space::Local => Pose::IDENTITY,
        }
    }

    #[inline(always)]
    pub fn lifetime(&self, rng: Rng) -> f32 {
        self.settings.lifetime.sample(rng, Channel::Lifetime).max(0.0)
    }

    #[inline(always)]
    pub fn size(&self, rng: Rng) -> f32 {
        self.settings.size.sample(rng, Channel::Size).max(0.0)
    }

    pub fn rotation(&self, rng: Rng) -> f32 {
        self.settings.rotation.sample(rng, Channel::Rotation).to_radians()
    }

    pub fn spin(&self, rng: Rng) -> f32 {
        self.settings.spin.sample(rng, Channel::Spin).to_radians()
    }

    pub fn color(&self, rng: Rng, key: u32) -> Rgba8 {
        let color = self.settings.color.sample(rng, key);
        let cell = self.shape_tables.and_then(|tables| tables.cell(key));
        cell.map_or(color, |cell| cell.color.times(color))
    }
}

/// Fills those of a newborn's up, heading and mirror attributes that the pool stores.
fn orient(columns: &mut ColumnsMut, index: usize, pose: &Pose, velocity: Vec3) {
    if !columns.up[0].is_empty() {
        set_vector_at(&mut columns.up, index, pose.direction(Vec3::Y));
    }
    if !columns.heading[0].is_empty() {
        set_vector_at(&mut columns.heading, index, velocity);
    }
    if let Some(mirror) = columns.mirror.get_mut(index) {
        *mirror = mirror_bits(pose);
    }
}

/// An origin's pose and velocity in the pool's frame, when `share` of the step is left.
fn in_pool_frame(at: &BirthOrigin, share: f32, step: &StepContext) -> (Pose, Vec3) {
    let BirthOrigin { origin, shift, .. } = at;
    let pose = Pose { translation: origin.pose.translation - shift * share, ..origin.pose };
    match step.space {
        Space::World => (pose, origin.velocity),
        Space::Local => {
            (pose.relative_to(&step.to), step.to.to_local().transform_vector3(origin.velocity))
        }
    }
}
