//! A running emitter: its valid settings, and the births that they make.

mod edit;

use bevy_math::Vec3;

use super::{
    PlacedForce, Tick, birthplace,
    cells::Cell,
    despawn, empty,
    timetable::{self, Timetable},
    wander,
};
use crate::{
    ColumnsMut, Particles, Pose, Rgba8,
    effect::{Emitter, Force, Shape, Space, Value, force::Wander},
    pool::{Newborn, slot},
    random::{Channel, Dice, emitter_seed},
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

    /// Fills in a run of [`newborn`](super::newborn) particles, each at the emitter's pose at its
    /// own moment.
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
