//! A running emitter: its valid settings, and the births that they make.

use std::mem::{discriminant, replace};

use bevy_math::Vec3;

use super::{
    PlacedForce, Tick, birthplace,
    cells::{self, Cell},
    despawn,
    timetable::{self, Timetable},
    wander,
};
use crate::{
    ColumnsMut, EffectError, Particles, Pose, Rgba8, Tally,
    effect::{BirthColor, Emitter, Force, Shape, Space, Value, force::Wander},
    pool::{Newborn, slot},
    random::{Channel, Dice, emitter_seed},
    setting,
};

/// The running state of one emitter.
#[derive(Debug, Clone, Default)]
pub struct Source {
    settings: Emitter,
    cells: Vec<Cell>,
    /// For each force, what keeps its noise from jumping when its tempo is edited.
    phase_offsets: Vec<f64>,
    seed: u32,
    next_key: u32,
    timetable: Timetable,
}

impl Source {
    /// The last valid settings.
    pub fn settings(&self) -> &Emitter {
        &self.settings
    }

    /// Empties the pool and starts again. The caller sets its clock back to 0.
    pub fn restart(&mut self, instance_seed: u64, name: &str, pool: &mut Particles) {
        self.seed = emitter_seed(instance_seed, name);
        self.next_key = 0;
        self.timetable = Timetable::default();
        self.phase_offsets.fill(0.0);
        empty(pool);
    }

    /// Takes new settings, keeping the live particles where they can follow. Invalid settings
    /// change nothing.
    pub fn configure(
        &mut self,
        settings: &Emitter,
        pool: &mut Particles,
        tick: &Tick,
    ) -> Result<(), EffectError> {
        let mut settings = settings.clone();
        setting::validate(&mut settings)?;
        let old = replace(&mut self.settings, settings);
        let new = &self.settings;

        if new.shape != old.shape {
            self.cells = match &new.shape {
                Shape::Picture(shape) => cells::cut(shape),
                _ => Vec::new(),
            };
        }
        self.phase_offsets.resize(new.forces.len(), 0.0);
        for ((offset, old), new) in self.phase_offsets.iter_mut().zip(&old.forces).zip(&new.forces)
        {
            if discriminant(old) == discriminant(new) {
                *offset += tick.time * f64::from(old.tempo() - new.tempo());
            }
        }

        // A population that never dies would never show a new birthplace or velocity, so it is
        // born again.
        let standing = new.keep_alive.count > 0 && new.lifetime == Value::FOREVER;
        let born_otherwise =
            new.shape != old.shape || new.speed != old.speed || new.velocity != old.velocity;
        if new.storage != old.storage || (standing && born_otherwise) {
            pool.clear();
            self.next_key = 0;
        }
        if new.space != old.space {
            change_space(pool, new.space, &tick.to);
        }
        self.fit_columns(pool);
        self.restyle(&old, pool, &tick.to);
        self.trim(&old, pool);
        Ok(())
    }

    /// Gives the pool the columns that the settings need, and no others.
    fn fit_columns(&self, pool: &mut Particles) {
        if let BirthColor::Fixed(color) = self.settings.color {
            pool.shared_color = color.into();
        }
        if !self.cells.is_empty() || !matches!(self.settings.color, BirthColor::Fixed(_)) {
            pool.use_colors();
        }
        if self.settings.rotation != Value::ZERO || self.settings.spin != Value::ZERO {
            pool.use_rotation();
        }
        if self.wander().is_none() {
            pool.drop_columns(slot::HOME);
        } else if !pool.columns[slot::HOME.start].in_use {
            pool.use_columns(slot::HOME, 0);
            let columns = pool.columns_mut();
            for (home, position) in columns.home.into_iter().zip(columns.position) {
                home.copy_from_slice(position);
            }
        }
    }

    /// Draws again, for the live particles, those of their birth values that were edited.
    fn restyle(&self, old: &Emitter, pool: &mut Particles, pose: &Pose) {
        let new = &self.settings;
        let scale = self.birth_pose(pose).size_scale();
        let columns = pool.columns_mut();
        let redraw = |old: Value, new: Value, column: &mut [f32], draw: &dyn Fn(Dice) -> f32| {
            if old != new {
                for (value, &key) in column.iter_mut().zip(columns.key) {
                    *value = draw(Dice::new(self.seed, key));
                }
            }
        };
        redraw(old.size, new.size, columns.size, &|dice| self.size(dice) * scale);
        redraw(old.lifetime, new.lifetime, columns.lifetime, &|dice| self.lifetime(dice));
        redraw(old.rotation, new.rotation, columns.rotation, &|dice| self.rotation(dice));
        redraw(old.spin, new.spin, columns.spin, &|dice| self.spin(dice));
        if old.color != new.color {
            for (color, &key) in columns.color.iter_mut().zip(columns.key) {
                *color = self.color(Dice::new(self.seed, key), key);
            }
        }
    }

    /// Removes the youngest particles that a lower capacity or population has no room for.
    fn trim(&self, old: &Emitter, pool: &mut Particles) {
        let new = &self.settings;
        let mut room = u64::from(new.capacity);
        if new.keep_alive.count < old.keep_alive.count && new.lifetime == Value::FOREVER {
            room = room.min(u64::from(new.keep_alive.count) * self.emitting_cells());
        }
        if let Some(excess) = pool.columns_mut().lifetime.get_mut(room as usize..) {
            excess.fill(0.0);
        }
    }

    /// Whether no birth can fall at or after `time`.
    pub fn is_spent(&self, time: f64) -> bool {
        timetable::is_spent(&self.settings, time)
    }

    /// Makes room for this step's births, and gives each its key and its moment.
    /// [`give_birth`](Self::give_birth) then fills in the rest.
    pub fn plan_births(&mut self, pool: &mut Particles, tick: &Tick) {
        let (cells, alive) = (self.emitting_cells(), pool.len() as u64);
        let Self { settings, timetable, next_key, .. } = self;
        let dying = if settings.keep_alive.count > 0 { despawn::dying(pool, tick) } else { 0 };
        let room = settings.capacity as usize + dying;
        timetable.births(settings, (tick.time, tick.dt), cells, (alive, dying as u64), |run| {
            let before = pool.len();
            let count = run.count.min(room.saturating_sub(before) as u64);
            pool.tally.dropped = pool.tally.dropped.saturating_add(run.count - count);
            pool.grow(count as usize);
            let keys = &mut pool.columns[slot::KEY].get_mut::<u32>()[before..];
            for (index, key) in (0..).zip(keys) {
                *key = next_key.wrapping_add(index);
            }
            pool.newborn.extend((0..count).map(|index| {
                let share = 1.0 - (run.start + index as f64 * run.spacing) / tick.dt;
                Newborn { share: share.clamp(0.0, 1.0) as f32, velocity: Vec3::ZERO }
            }));
            *next_key = next_key.wrapping_add(run.count as u32);
        });
    }

    /// Fills in a run of [`newborn`] particles, each at the emitter's pose at its own moment.
    pub fn give_birth(&self, columns: &mut ColumnsMut, tick: &Tick) {
        let settings = &self.settings;
        let (from, to) = (self.birth_pose(&tick.from), self.birth_pose(&tick.to));
        let moving = from != to;
        let needs_shape = settings.shape != Shape::Point || settings.speed != Value::ZERO;
        for index in 0..columns.len() {
            let key = columns.key[index];
            let dice = Dice::new(self.seed, key);
            let (place, heading) = match needs_shape {
                true => birthplace::sample(&settings.shape, dice, key, self.cell(key)),
                false => (Vec3::ZERO, Vec3::ZERO),
            };
            let velocity = heading * settings.speed.sample(dice, Channel::Speed)
                + Vec3::new(
                    settings.velocity.x.sample(dice, Channel::VelocityX),
                    settings.velocity.y.sample(dice, Channel::VelocityY),
                    settings.velocity.z.sample(dice, Channel::VelocityZ),
                );
            let pose = if moving { to.lerp(&from, columns.newborn[index].share) } else { to };
            columns.set_position(index, pose.point(place));
            columns.set_velocity(index, pose.vector(velocity));
            columns.lifetime[index] = self.lifetime(dice);
            columns.size[index] = self.size(dice) * pose.size_scale();
            if let Some(color) = columns.color.get_mut(index) {
                *color = self.color(dice, key);
            }
            if !columns.rotation.is_empty() {
                (columns.rotation[index], columns.spin[index]) =
                    (self.rotation(dice), self.spin(dice));
            }
        }
        if let Some((wander, offset)) = self.wander() {
            for index in 0..columns.len() {
                columns.set_home(index, columns.position_of(index));
            }
            wander::place(wander, self.seed, offset, columns, tick);
        }
    }

    /// The emitter's own forces, but for wandering.
    pub fn forces<'a>(&'a self, tick: &'a Tick) -> impl Iterator<Item = PlacedForce<'a>> + Clone {
        self.settings.forces.iter().zip(&self.phase_offsets).map(|(force, &phase_offset)| {
            PlacedForce { force, pose: &tick.to, time: tick.time, phase_offset }
        })
    }

    /// Steers wandering particles. It overrides other forces, so it comes after them.
    pub fn steer(&self, columns: &mut ColumnsMut, tick: &Tick) {
        if let Some((wander, offset)) = self.wander() {
            wander::steer(wander, self.seed, offset, columns, tick);
        }
    }

    fn wander(&self) -> Option<(&Wander, f64)> {
        self.settings.forces.iter().zip(&self.phase_offsets).find_map(|(force, &offset)| {
            if let Force::Wander(wander) = force { Some((wander, offset)) } else { None }
        })
    }

    /// The map from the emitter's frame to the pool's.
    fn birth_pose(&self, emitter: &Pose) -> Pose {
        match self.settings.space {
            Space::World => *emitter,
            Space::Local => Pose::IDENTITY,
        }
    }

    fn emitting_cells(&self) -> u64 {
        if matches!(self.settings.shape, Shape::Picture(_)) { self.cells.len() as u64 } else { 1 }
    }

    /// Births take the cells in turn.
    fn cell(&self, key: u32) -> Option<&Cell> {
        Some(&self.cells[key.checked_rem(self.cells.len() as u32)? as usize])
    }

    fn lifetime(&self, dice: Dice) -> f32 {
        self.settings.lifetime.sample(dice, Channel::Lifetime).max(0.0)
    }

    fn size(&self, dice: Dice) -> f32 {
        self.settings.size.sample(dice, Channel::Size).max(0.0)
    }

    fn rotation(&self, dice: Dice) -> f32 {
        self.settings.rotation.sample(dice, Channel::Rotation).to_radians()
    }

    fn spin(&self, dice: Dice) -> f32 {
        self.settings.spin.sample(dice, Channel::Spin).to_radians()
    }

    fn color(&self, dice: Dice, key: u32) -> Rgba8 {
        let color = self.settings.color.sample(dice, key);
        self.cell(key).map_or(color, |cell| cell.color.times(color))
    }
}

/// Restates the live particles in another space, without moving them in the world.
fn change_space(pool: &mut Particles, space: Space, emitter: &Pose) {
    let (map, scale) = match space {
        Space::World => (emitter.to_world(), emitter.size_scale()),
        Space::Local => (emitter.to_local(), 1.0 / emitter.size_scale().max(1e-9)),
    };
    pool.drop_columns(slot::PREVIOUS);
    let mut columns = pool.columns_mut();
    for index in 0..columns.len() {
        columns.set_position(index, map.transform_point3(columns.position_of(index)));
        columns.set_velocity(index, map.transform_vector3(columns.velocity_of(index)));
        columns.size[index] *= scale;
        if !columns.home[0].is_empty() {
            let home = Vec3::from([0, 1, 2].map(|axis| columns.home[axis][index]));
            columns.set_home(index, map.transform_point3(home));
        }
    }
}

/// Removes a pool's particles, and forgets that it had any.
pub fn empty(pool: &mut Particles) {
    pool.clear();
    pool.tally = Tally::default();
}

/// Gives a pool columns for its previous positions, or takes them away. What collides or is solved
/// needs them, since its velocity no longer tells where it was.
pub fn keep_previous(pool: &mut Particles, keep: bool) {
    if keep {
        pool.use_columns(slot::PREVIOUS, 0);
    } else if pool.columns[slot::PREVIOUS.start].in_use {
        pool.drop_columns(slot::PREVIOUS);
    }
}

/// The particles born in this step.
pub fn newborn(pool: &mut Particles) -> ColumnsMut<'_> {
    let mut columns = pool.columns_mut();
    columns.split_off_front(columns.elders());
    columns
}

/// Where [`adopt`] put a particle.
#[derive(Debug, Clone, Copy)]
pub struct Adoption {
    /// Its index in the columns.
    pub index: usize,
    /// Its key.
    pub key: u32,
}

/// Adds a blank particle to a pool that has no emitter.
pub fn adopt(pool: &mut Particles) -> Adoption {
    let adoption = Adoption { index: pool.len(), key: pool.tally.born as u32 };
    pool.grow(1);
    pool.columns[slot::KEY].get_mut()[adoption.index] = adoption.key;
    adoption
}
