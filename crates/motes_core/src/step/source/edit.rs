//! Applies edited settings to a running emitter.

use std::mem::{discriminant, replace, take};

use bevy_math::Vec3;

use super::Source;
use crate::{
    EffectError, Particles, Pose,
    effect::{BirthColor, Emitter, Shape, Space, TriangleMesh, Value},
    pool::slot,
    random::Dice,
    setting,
    step::{Tick, cells, surface::Surface},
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

impl Edits {
    fn between(old: &Emitter, new: &Emitter, cells: u64) -> Self {
        // A population that never dies would never show a new birthplace or velocity.
        let immortal = new.lifetime == Value::FOREVER;
        let born_otherwise =
            new.shape != old.shape || new.speed != old.speed || new.velocity != old.velocity;
        let rooms = [
            (new.capacity < old.capacity).then_some(u64::from(new.capacity)),
            (new.keep_alive.count < old.keep_alive.count && immortal)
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
            color: new.color != old.color,
            mortal: false,
            kept: rooms.into_iter().flatten().min(),
        }
    }

    fn then(self, next: Self) -> Self {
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

impl Source {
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
        if self.settings.shape != old.shape {
            self.prepare_shape();
        }
        let new = &self.settings;
        self.phase_offsets.resize(new.forces.len(), 0.0);
        for ((offset, old), new) in self.phase_offsets.iter_mut().zip(&old.forces).zip(&new.forces)
        {
            if discriminant(old) == discriminant(new) {
                *offset += tick.time * f64::from(old.tempo() - new.tempo());
            }
        }

        let edits = Edits::between(&old, new, self.emitting_cells());
        if edits.reborn {
            pool.clear();
            self.next_key = 0;
        }
        if edits.space {
            change_space(pool, new.space, &tick.to);
        }
        self.fit_columns(pool);
        self.restyle(edits, pool, &tick.to);
        let room = edits.kept.map_or(usize::MAX, |kept| kept as usize);
        pool.columns_mut().lifetime.iter_mut().skip(room).for_each(|excess| *excess = 0.0);
        self.edits = self.edits.then(edits);
        Ok(())
    }

    /// Ends the life of the particles that would live for ever.
    pub fn end_immortals(&mut self, pool: &mut Particles) {
        let lifetimes = pool.columns_mut().lifetime.iter_mut();
        lifetimes.filter(|life| life.is_infinite()).for_each(|life| *life = 0.0);
        self.edits.mortal = true;
    }

    /// What has been edited since the last call, for a pool that is on the GPU.
    pub fn take_edits(&mut self) -> Edits {
        take(&mut self.edits)
    }

    /// Emits from a mesh in place of the shape, or with `None` from the shape again. An invalid mesh
    /// changes nothing.
    pub fn give_mesh(&mut self, mut mesh: Option<TriangleMesh>) -> Result<(), EffectError> {
        mesh.as_mut().map_or(Ok(()), |mesh| setting::validate(mesh))?;
        self.given = mesh;
        self.prepare_shape();
        Ok(())
    }

    fn prepare_shape(&mut self) {
        self.shape_revision = self.shape_revision.wrapping_add(1);
        (self.cells, self.surface) = match (&self.given, &self.settings.shape) {
            (Some(mesh), _) | (_, Shape::Mesh(mesh)) => (Vec::new(), Surface::of(mesh)),
            (_, Shape::Picture(shape)) => (cells::cut(shape), Surface::default()),
            _ => Default::default(),
        };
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
        if self.wander(&Tick::default()).is_none() {
            pool.drop_columns(slot::HOME);
        } else if !pool.columns[slot::HOME.start].in_use {
            pool.use_columns(slot::HOME, 0);
            let columns = pool.columns_mut();
            for (home, position) in columns.home.into_iter().zip(columns.position) {
                home.copy_from_slice(position);
            }
        }
    }

    /// Draws again, for the live particles, those of their birth values that were edited. What
    /// particles took from a parent or a burst is not known any more, so those stay as they are.
    fn restyle(&self, edits: Edits, pool: &mut Particles, pose: &Pose) {
        if pool.columns[slot::LINEAGE.start].in_use {
            return;
        }
        let scale = self.birth_pose(pose).size_scale();
        let columns = pool.columns_mut();
        let redraw = |edited: bool, column: &mut [f32], draw: &dyn Fn(Dice) -> f32| {
            if edited {
                for (value, &key) in column.iter_mut().zip(columns.key) {
                    *value = draw(Dice::new(self.seed, key));
                }
            }
        };
        redraw(edits.size, columns.size, &|dice| self.size(dice) * scale);
        redraw(edits.lifetime, columns.lifetime, &|dice| self.lifetime(dice));
        redraw(edits.rotation, columns.rotation, &|dice| self.rotation(dice));
        redraw(edits.spin, columns.spin, &|dice| self.spin(dice));
        if edits.color {
            for (color, &key) in columns.color.iter_mut().zip(columns.key) {
                *color = self.color(Dice::new(self.seed, key), key);
            }
        }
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
