//! Applies edited settings to a running emitter.

use std::mem::{discriminant, replace};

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

    /// Emits from a mesh in place of the shape, or with `None` from the shape again. An invalid mesh
    /// changes nothing.
    pub fn give_mesh(&mut self, mut mesh: Option<TriangleMesh>) -> Result<(), EffectError> {
        mesh.as_mut().map_or(Ok(()), |mesh| setting::validate(mesh))?;
        self.given = mesh;
        self.prepare_shape();
        Ok(())
    }

    fn prepare_shape(&mut self) {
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
    fn restyle(&self, old: &Emitter, pool: &mut Particles, pose: &Pose) {
        if pool.columns[slot::LINEAGE.start].in_use {
            return;
        }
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
