//! What edited settings do to the particles that are alive.

use super::init::Initializer;
use crate::{
    effect::{Emitter, Storage, Value, Value3},
    particles::{Attribute, Particles, set_vector_at, vector_at},
    pose::Pose,
    random::Rng,
    step::Space,
};

/// What a change of settings does to the live particles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Edits {
    /// They are all removed, to be born again.
    pub reborn: bool,
    /// They are restated in the other space.
    pub space: bool,
    /// Their size is drawn again.
    pub size: bool,
    /// Likewise their lifetime.
    pub lifetime: bool,
    /// Likewise their rotation.
    pub rotation: bool,
    /// Likewise their spin.
    pub spin: bool,
    /// Likewise their colour.
    pub color: bool,
    /// Those that would live for ever die.
    pub mortal: bool,
    /// All but so many of the oldest die.
    pub kept: Option<u64>,
}

/// A copy of the settings that live particles follow, from before a change. The shape and the colour
/// may be large, so only whether they change is kept.
pub(super) struct Before {
    space: Space,
    storage: Storage,
    capacity: u32,
    population: u32,
    lifetime: Value,
    speed: Value,
    velocity: Value3,
    size: Value,
    rotation: Value,
    spin: Value,
    pub is_new_shape: bool,
    pub is_new_color: bool,
}

impl Before {
    /// For a change that keeps the shape and the colour.
    pub fn of(old: &Emitter) -> Self {
        Self {
            space: old.space,
            storage: old.storage,
            capacity: old.capacity,
            population: old.keep_alive.count,
            lifetime: old.lifetime,
            speed: old.speed,
            velocity: old.velocity,
            size: old.size,
            rotation: old.rotation,
            spin: old.spin,
            is_new_shape: false,
            is_new_color: false,
        }
    }
}

impl Edits {
    pub(super) fn between(old: &Before, new: &Emitter, cells: u64) -> Self {
        // A population that never dies would never show a new birthplace or velocity.
        let immortal = new.lifetime == Value::FOREVER;
        let born_otherwise =
            old.is_new_shape || new.speed != old.speed || new.velocity != old.velocity;
        let rooms = [
            (new.capacity < old.capacity).then_some(u64::from(new.capacity)),
            (new.keep_alive.count < old.population && immortal)
                .then_some(u64::from(new.keep_alive.count) * cells),
        ];
        Self {
            reborn: new.storage != old.storage
                || (new.keep_alive.count > 0 && immortal && born_otherwise),
            space: new.space != old.space,
            size: new.size != old.size,
            lifetime: new.lifetime != old.lifetime,
            rotation: new.rotation != old.rotation,
            spin: new.spin != old.spin,
            color: old.is_new_color,
            mortal: false,
            kept: rooms.into_iter().flatten().min(),
        }
    }

    /// Applies them to a pool on the CPU, whose emitter is at `pose`.
    pub(super) fn apply(self, values: &Initializer, pool: &mut Particles, pose: &Pose) {
        if self.space {
            change_space(pool, values.settings.space, pose);
        }
        // What particles took from a parent or a burst is not known any more, so those stay as they are.
        if !pool.stored().contains(Attribute::Seed) {
            self.redraw(values, pool, pose);
        }
        if let Some(kept) = self.kept {
            for excess in pool.columns_mut().lifetime.iter_mut().skip(kept as usize) {
                *excess = 0.0;
            }
        }
    }

    /// Draws again those birth values that were edited.
    fn redraw(self, values: &Initializer, pool: &mut Particles, pose: &Pose) {
        let scale = values.birth_pose(pose).size_scale();
        let columns = pool.columns_mut();
        let redraw = |edited: bool, column: &mut [f32], draw: &dyn Fn(Rng) -> f32| {
            if edited {
                for (value, &key) in column.iter_mut().zip(columns.key) {
                    *value = draw(values.rng(key));
                }
            }
        };
        redraw(self.size, columns.size, &|rng| values.size(rng) * scale);
        redraw(self.lifetime, columns.lifetime, &|rng| values.lifetime(rng));
        redraw(self.rotation, columns.rotation, &|rng| values.rotation(rng));
        redraw(self.spin, columns.spin, &|rng| values.spin(rng));
        if self.color {
            for (color, &key) in columns.color.iter_mut().zip(columns.key) {
                *color = values.color(values.rng(key), key);
            }
        }
    }

    /// These edits, and then others.
    pub(super) fn then(self, next: Self) -> Self {
        Self {
            reborn: self.reborn | next.reborn,
            space: self.space ^ next.space,
            size: self.size | next.size,
            lifetime: self.lifetime | next.lifetime,
            rotation: self.rotation | next.rotation,
            spin: self.spin | next.spin,
            color: self.color | next.color,
            mortal: self.mortal | next.mortal,
            kept: self.kept.into_iter().chain(next.kept).min(),
        }
    }
}

/// Restates the live particles in another space, without moving them in the world.
fn change_space(pool: &mut Particles, space: Space, emitter: &Pose) {
    let (map, scale) = match space {
        Space::World => (emitter.to_world(), emitter.size_scale()),
        Space::Local => (emitter.to_local(), 1.0 / emitter.size_scale().max(1e-9)),
    };
    pool.release(Attribute::Previous.into());
    let mut columns = pool.columns_mut();
    for index in 0..columns.len() {
        columns.set_position(index, map.transform_point3(columns.position_of(index)));
        columns.set_velocity(index, map.transform_vector3(columns.velocity_of(index)));
        columns.size[index] *= scale;
        if !columns.home[0].is_empty() {
            let home = map.transform_point3(vector_at(&columns.home, index));
            set_vector_at(&mut columns.home, index, home);
        }
    }
}
