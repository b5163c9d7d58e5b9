//! The kernels that give newborn particles their values.

use bevy_math::Vec3;

use crate::{
    effect::{Emitter, Shape, Value},
    emission::{BirthOrigin, Births, Given, ShapeSampler, ShapeTables, Spawner, Spots},
    lowered::{Launch, ShapeKind, launch},
    particles::{Attribute, ColumnsMut, Newborn, Rgba8, custom_word, mirror_bits, set_vector_at},
    pose::Pose,
    random::{Channel, Rng},
    script::Inherited,
    simd::*,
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
    pub fn launch(
        &self,
        columns: &mut ColumnsMut,
        launch: Launch,
        given: Given,
        step: &StepContext,
    ) {
        let inherits = launch.inherit_velocity != 0.0 || given.has_any(launch::INHERIT_VELOCITY, 1);
        // An emitter that stands still may yet have a velocity that the game has given it.
        let is_moving = self.settings.space == Space::World && (step.from != step.to || inherits);
        let keeps_orientation = columns.up[0].len()
            + columns.heading[0].len()
            + columns.mirror.len()
            + columns.floats(Attribute::Orientation, 0).len()
            > 0;
        let has_own_frames = is_moving || self.spawner.has_origins();
        let frame = if has_own_frames { Pose::IDENTITY } else { self.birth_pose(&step.to) };
        dispatch!(step.simd.get(), simd => self.sample(simd, columns, launch, given, &frame));

        let (max_speed, scale) = (self.settings.max_speed * step.pool_scale(), frame.size_scale());
        if !(has_own_frames || inherits || max_speed.is_finite() || keeps_orientation) {
            let [x, y, z] = &columns.velocity;
            for (((born, &x), &y), &z) in columns.newborn.iter_mut().zip(&**x).zip(&**y).zip(&**z) {
                (born.velocity, born.scale) = (Vec3::new(x, y, z), scale);
            }
            return;
        }
        for index in 0..columns.len() {
            let born = columns.newborn[index];
            let (mut position, mut velocity) =
                (columns.position_of(index), columns.velocity_of(index));
            let (pose, mut carried) =
                if has_own_frames { self.frame_of(&born, step) } else { (frame, None) };
            if has_own_frames {
                if inherits && self.settings.space == Space::World {
                    carried.get_or_insert_with(|| step.velocity_of(position));
                }
                (position, velocity) = (pose.point(position), pose.vector(velocity));
            }
            if inherits {
                let own = given.has_any(launch::INHERIT_VELOCITY, 1);
                let share = if own {
                    given.arguments.column(launch::INHERIT_VELOCITY as u32)[index]
                } else {
                    launch.inherit_velocity
                };
                velocity += (carried.unwrap_or_default()
                    + pose.vector(born.velocity / step.dt as f32))
                    * share;
            }
            if max_speed.is_finite() {
                velocity = velocity.clamp_length_max(max_speed);
            }
            if keeps_orientation {
                orient(columns, index, &pose, velocity);
            }
            columns.set_position(index, position);
            columns.set_velocity(index, velocity);
            columns.newborn[index] = Newborn { velocity, scale: pose.size_scale(), ..born };
        }
    }

    /// Writes each particle's position and velocity in a frame that they all share. On a surface that moves, it
    /// leaves the shift of that point as the velocity of the particle's record.
    #[inline(always)]
    fn sample<S: Simd>(
        &self,
        simd: S,
        columns: &mut ColumnsMut,
        launch: Launch,
        given: Given,
        frame: &Pose,
    ) {
        let (settings, to_pool) = (self.settings, frame.to_world());
        let needs_shape = launch.shape.kind != ShapeKind::Point
            || settings.speed != Value::ZERO
            || given.bits != 0;
        let sampler = ShapeSampler { launch, tables: self.shape_tables, keys: columns.key };
        let has_skin = self.shape_tables.is_some_and(|it| it.skin.is_some());
        for start in (0..columns.len()).step_by(width(simd)) {
            let births = Births::new(simd, columns.newborn, start, self.spawner.seed(), given);
            let zero = Vec3s::splat(simd, Vec3::ZERO);
            let Spots { position, heading, shift } = if needs_shape {
                sampler.sample(&births)
            } else {
                Spots { position: zero, heading: zero, shift: zero }
            };
            let added = Vec3s {
                x: births.draw(settings.velocity.x, Channel::VelocityX),
                y: births.draw(settings.velocity.y, Channel::VelocityY),
                z: births.draw(settings.velocity.z, Channel::VelocityZ),
            };
            let speed = births.number(launch::SPEED, births.draw(settings.speed, Channel::Speed));
            let (velocity, lanes) =
                (heading * speed + births.vector(launch::VELOCITY, added), births.lanes);
            lanes.store3(&mut columns.position, position.transformed(&to_pool));
            lanes.store3(&mut columns.velocity, velocity.mapped(&to_pool.matrix3));
            for lane in (0..lanes.count).take_while(|_| has_skin) {
                columns.newborn[start + lane].velocity = shift.lane(lane);
            }
        }
    }

    /// Draws a number of at least 0 for each particle.
    pub fn draw_lengths(
        &self,
        column: &mut [f32],
        newborn: &[Newborn],
        (value, channel): (Value, Channel),
        simd: SimdLevel,
    ) {
        if let Value::Constant(value) = value {
            return column.fill(value.max(0.0));
        }
        dispatch!(simd.get(), simd => for start in (0..column.len()).step_by(width(simd)) {
            let births = Births::new(simd, newborn, start, self.spawner.seed(), Given::default());
            births.lanes.store(column, max(births.draw(value, channel), splat(simd, 0.0)));
        });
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
            None if step.from == step.to => (step.to, None),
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

    pub fn set_sizes(&self, columns: &mut ColumnsMut, simd: SimdLevel) {
        self.draw_lengths(columns.size, columns.newborn, (self.settings.size, Channel::Size), simd);
        for (size, born) in columns.size.iter_mut().zip(&*columns.newborn) {
            *size *= self.size_factor(born);
        }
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
