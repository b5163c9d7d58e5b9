//! What edited settings do to the particles that are alive.

use bevy_math::Vec3;

use super::init::Initializer;
use crate::{
    effect::{Emitter, Storage, Value, Value3},
    particles::{Attribute, Attributes, CUSTOM_WORDS, Particles, Rgba8, set_vector_at, vector_at},
    pose::Pose,
    random::Channel,
    step::Space,
    vary::Varying,
};

/// Where a change of settings comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// Someone has edited the emitter, and wants to see the result at once.
    Edit,
    /// The game has set a parameter, as a throttle is set. That is for the births to come.
    Parameter,
}

/// What a change of settings does to the live particles.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Edits {
    /// They are all removed, to be born again.
    pub reborn: bool,
    /// They are restated in the other space.
    pub space: bool,
    /// Their size follows a change from this value.
    pub size: Option<Value>,
    /// Likewise their rotation.
    pub rotation: Option<Value>,
    /// Likewise their spin.
    pub spin: Option<Value>,
    /// Their lifetime is drawn again.
    pub lifetime: bool,
    /// Likewise their colour.
    pub color: bool,
    /// Which old word each word of the emitter's own attributes takes. One that is new is 0.
    pub words: Option<[Option<u8>; CUSTOM_WORDS]>,
    /// How far a floating origin has moved them.
    pub shift: Vec3,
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
    /// Whether anything else that decides a birth has changed, such as a formula.
    pub is_new_birth: bool,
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
            is_new_birth: false,
        }
    }
}

/// Whether two emitters launch and shape their particles alike, beyond what [`Before`] keeps.
pub(super) fn are_born_alike(a: &Emitter, b: &Emitter) -> bool {
    let plain = |it: &Emitter| {
        (it.spacing, it.direction, it.spread, it.scale, it.hue, it.orientation, it.angular_velocity)
    };
    fn varying(emitter: &Emitter) -> impl Iterator<Item = (&str, &Varying)> {
        emitter.drivers.iter().filter(|(field, _)| !field.starts_with("forces"))
    }
    plain(a) == plain(b)
        && a.attributes == b.attributes
        && a.on_birth == b.on_birth
        && varying(a).eq(varying(b))
}

impl Edits {
    pub(super) fn between(old: &Before, new: &Emitter, cells: u64, cause: Cause) -> Self {
        // A population that never dies would never show a new birthplace or velocity.
        let immortal = new.lifetime == Value::FOREVER;
        let born_otherwise = old.is_new_shape
            || old.is_new_birth
            || new.speed != old.speed
            || new.velocity != old.velocity;
        let rooms = [
            (new.capacity < old.capacity).then_some(u64::from(new.capacity)),
            (new.keep_alive.count < old.population && immortal)
                .then_some(u64::from(new.keep_alive.count) * cells),
        ];
        let restyles = cause == Cause::Edit || immortal;
        // A setting that varies holds only an estimate.
        let restyles = |field: &str| restyles && new.drivers.get(field).is_none();
        let changed_from =
            |field, old: Value, new: Value| (old != new && restyles(field)).then_some(old);
        Self {
            reborn: new.storage != old.storage
                || (new.keep_alive.count > 0 && immortal && born_otherwise),
            space: new.space != old.space,
            size: changed_from("size", old.size, new.size),
            rotation: changed_from("rotation", old.rotation, new.rotation),
            spin: changed_from("spin", old.spin, new.spin),
            lifetime: new.lifetime != old.lifetime && restyles("lifetime"),
            color: old.is_new_color && restyles("color"),
            words: None,
            shift: Vec3::ZERO,
            mortal: false,
            kept: rooms.into_iter().flatten().min(),
        }
    }

    /// Applies them to a pool on the CPU, whose emitter is at `pose`.
    pub(super) fn apply(self, values: &Initializer, pool: &mut Particles, pose: &Pose) {
        if self.space {
            change_space(pool, values.settings.space, pose);
        }
        if self.restyles() {
            self.restyle(values, pool, pose);
        }
        if let Some(kept) = self.kept {
            for excess in pool.columns_mut().lifetime.iter_mut().skip(kept as usize) {
                *excess = 0.0;
            }
        }
    }

    /// Whether any value that particles were born with has changed.
    pub fn restyles(&self) -> bool {
        self.size.or(self.rotation).or(self.spin).is_some() || self.lifetime || self.color
    }

    /// Changes each particle by as much as its birth values have changed. So it keeps what it has
    /// grown and turned, and what it took from its origin.
    fn restyle(self, values: &Initializer, pool: &mut Particles, pose: &Pose) {
        let scale = values.birth_pose(pose).size_scale();
        let columns = pool.columns_mut();
        for (index, &key) in columns.key.iter().enumerate() {
            let rng = values.rng(columns.seed.get(index).copied().unwrap_or(key));
            if let Some(old) = self.size {
                let (size, old) = (&mut columns.size[index], old.sample(rng, Channel::Size));
                *size = values.size(rng) * if old > 0.0 { *size / old } else { scale };
            }
            if let (Some(old), Some(rotation)) = (self.rotation, columns.rotation.get_mut(index)) {
                *rotation += values.rotation(rng) - old.sample(rng, Channel::Rotation).to_radians();
            }
            if let (Some(old), Some(spin)) = (self.spin, columns.spin.get_mut(index)) {
                let old = old.sample(rng, Channel::Spin).to_radians();
                *spin = values.spin(rng) * if old != 0.0 { *spin / old } else { 1.0 };
            }
            // One that has been killed stays so.
            if self.lifetime && columns.lifetime[index] > 0.0 {
                columns.lifetime[index] = values.lifetime(rng);
            }
            if self.color
                && let Some(color) = columns.color.get_mut(index)
            {
                let tint = Rgba8::from_tint(columns.tint.get(index).copied().unwrap_or(0));
                *color = values.color(rng, key).times(tint);
            }
        }
    }

    /// These edits, and then others.
    pub(super) fn then(self, next: Self) -> Self {
        Self {
            reborn: self.reborn | next.reborn,
            space: self.space ^ next.space,
            size: self.size.or(next.size),
            rotation: self.rotation.or(next.rotation),
            spin: self.spin.or(next.spin),
            lifetime: self.lifetime | next.lifetime,
            color: self.color | next.color,
            words: match (self.words, next.words) {
                (Some(first), Some(second)) => Some(second.map(|word| first[usize::from(word?)])),
                (first, second) => first.or(second),
            },
            shift: self.shift + next.shift,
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
    pool.release(Attributes::from(Attribute::Previous) | Attribute::Mirror);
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
