//! The kernels that give newborn particles their values.

use bevy_math::Vec3;

use crate::{
    effect::{Emitter, Shape, Value},
    emission::{BirthOrigin, ShapeSampler, ShapeTables, Spawner},
    formula::Arguments,
    lowered::{Launch, ShapeKind, launch},
    particles::{Attribute, ColumnsMut, Newborn, Rgba8, custom_word, mirror_bits, set_vector_at},
    pose::Pose,
    random::{Channel, Rng},
    script::Inherited,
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
    /// Places each particle, and sends it off, at the emitter's pose at its own moment. `given` has a bit for
    /// each of the `arguments` that its formulas have.
    pub fn launch(
        &self,
        columns: &mut ColumnsMut,
        launch: Launch,
        (given, arguments): (u32, Arguments),
        step: &StepContext,
    ) {
        let settings = self.settings;
        let needs_shape =
            launch.shape.kind != ShapeKind::Point || settings.speed != Value::ZERO || given != 0;
        let mut sampler = ShapeSampler::new(launch, self.shape_tables);
        let max_speed = settings.max_speed * step.pool_scale();
        let (at_end, is_moving) = (self.birth_pose(&step.to), step.from != step.to);
        let keeps_orientation = columns.up[0].len()
            + columns.heading[0].len()
            + columns.mirror.len()
            + columns.floats(Attribute::Orientation, 0).len()
            > 0;
        for index in 0..columns.len() {
            let born = columns.newborn[index];
            let rng = self.rng(born.seed);
            let mut speed = settings.speed.sample(rng, Channel::Speed);
            let mut added = Vec3::new(
                settings.velocity.x.sample(rng, Channel::VelocityX),
                settings.velocity.y.sample(rng, Channel::VelocityY),
                settings.velocity.z.sample(rng, Channel::VelocityZ),
            );
            if given != 0 {
                let own = |nth: usize, plain: f32| {
                    if given >> nth & 1 == 1 { arguments.column(nth as u32)[index] } else { plain }
                };
                (speed, added) =
                    (own(launch::SPEED, speed), with_arguments(added, launch::VELOCITY, own));
                sampler = ShapeSampler::new(own_launch(launch, own), self.shape_tables);
            }
            let [place, heading, shift] = if needs_shape {
                sampler.sample(rng, columns.key[index], &born)
            } else {
                Default::default()
            };
            let is_plain = born.origin == Newborn::AT_EMITTER && !is_moving;
            let (pose, carried) =
                if is_plain { (at_end, None) } else { self.frame_of(&born, step) };
            let mut velocity = pose.vector(heading * speed + added);
            let inherited = sampler.launch.inherit_velocity;
            if inherited != 0.0 {
                let own = || (settings.space == Space::World).then(|| step.velocity_of(place));
                let surface = pose.vector(shift / step.dt as f32);
                velocity += (carried.or_else(own).unwrap_or_default() + surface) * inherited;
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
    }

    /// The frame that a particle is born in, and the velocity of its origin if it has one. Both are in
    /// the pool's frame.
    #[inline]
    pub fn frame_of(&self, born: &Newborn, step: &StepContext) -> (Pose, Option<Vec3>) {
        match self.spawner.origin_of_newborn(born) {
            Some(origin) => {
                let (pose, velocity) = in_pool_frame(origin, born.share, step);
                (pose, Some(velocity))
            }
            None if self.settings.space == Space::Local => (Pose::IDENTITY, None),
            None => (step.to.lerp(&step.from, born.share), None),
        }
    }

    /// Fills those of the seed, strand and tint attributes that the pool stores, and its own attributes that
    /// are inherited.
    pub fn record_origins(&self, columns: &mut ColumnsMut, inherited: Inherited) {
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
        for (nth, parents) in inherited.into_iter().enumerate() {
            let (Some(parents), (attribute, word)) = (parents, custom_word(nth)) else { continue };
            for index in 0..columns.floats(attribute, word).len() {
                let taken = origin(&columns.newborn[index])
                    .map(|it| it.origin.attributes[usize::from(parents)]);
                columns.floats(attribute, word)[index] = taken.unwrap_or(0.0);
            }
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

    /// What its emitter's scale and its parent multiply a particle's size by.
    #[inline(always)]
    pub fn size_factor(&self, born: &Newborn) -> f32 {
        born.scale * self.spawner.origin_of_newborn(born).map_or(1.0, |it| it.origin.size)
    }

    pub fn set_sizes(&self, columns: &mut ColumnsMut) {
        self.fill(columns.size, columns.newborn, |rng, born| {
            self.size(rng) * self.size_factor(born)
        });
        for index in 0..columns.floats(Attribute::SizeFactor, 0).len() {
            columns.floats(Attribute::SizeFactor, 0)[index] =
                self.size_factor(&columns.newborn[index]);
        }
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
        let taken = self.shape_tables.and_then(|tables| tables.color(rng, key));
        taken.map_or(color, |taken| taken.times(color))
    }
}

/// A vector with those of its components that formulas give, from the argument `first` on.
fn with_arguments(plain: Vec3, first: usize, own: impl Fn(usize, f32) -> f32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| own(first + axis, plain[axis])))
}

fn own_launch(mut plain: Launch, own: impl Fn(usize, f32) -> f32 + Copy) -> Launch {
    plain.direction = with_arguments(plain.direction, launch::DIRECTION, own);
    plain.spread = own(launch::SPREAD, plain.spread);
    plain.inherit_velocity = own(launch::INHERIT_VELOCITY, plain.inherit_velocity);
    plain.shape.first = with_arguments(plain.shape.first, launch::FIRST, own);
    plain.shape.second = with_arguments(plain.shape.second, launch::SECOND, own);
    plain.shape.thickness = own(launch::THICKNESS, plain.shape.thickness);
    plain
}

/// Fills those of a newborn's orientation, up, heading and mirror attributes that the pool stores.
fn orient(columns: &mut ColumnsMut, index: usize, pose: &Pose, velocity: Vec3) {
    columns.set_extra(Attribute::Orientation, index, &pose.rotation.to_array());
    if !columns.up[0].is_empty() {
        set_vector_at(&mut columns.up, index, pose.stretched_up());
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
