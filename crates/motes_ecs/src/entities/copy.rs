//! Copies one particle between a pool's columns and its entity.

use bevy::prelude::*;
use motes_core::particles::{Columns, Particles, Rgba8};

use super::particle::Particle;

/// Copies from a pool's columns to its entities.
pub(crate) struct Reader<'a> {
    columns: Columns<'a>,
    /// The colour, if all have the same.
    color: Option<Color>,
}

impl<'a> Reader<'a> {
    pub fn new(pool: &'a Particles) -> Self {
        let columns = pool.columns();
        Self { columns, color: columns.color.is_empty().then(|| columns.color_of(0).into()) }
    }

    #[inline(always)]
    pub fn read(&self, particle: &mut Particle, index: usize) {
        let columns = &self.columns;
        particle.position = columns.position_of(index);
        particle.velocity = columns.velocity_of(index);
        particle.age = columns.age[index];
        particle.lifetime = columns.lifetime[index];
        particle.size = columns.size[index];
        particle.color = self.color.unwrap_or_else(|| columns.color[index].into());
        if let Some(&rotation) = columns.rotation.get(index) {
            (particle.rotation, particle.spin) = (rotation, columns.spin[index]);
        }
    }
}

pub(super) fn write(particle: &Particle, pool: &mut Particles, index: usize) {
    let color = Rgba8::from(particle.color);
    if color != pool.columns().color_of(index) {
        pool.use_colors();
    }
    if particle.rotation != 0.0 || particle.spin != 0.0 {
        pool.use_rotation();
    }
    let mut columns = pool.columns_mut();
    // What is not finite is left out, and the next scatter puts the last good value back.
    if particle.position.is_finite() && particle.velocity.is_finite() {
        columns.set_position(index, particle.position);
        columns.set_velocity(index, particle.velocity);
    }
    columns.age[index] = particle.age;
    columns.lifetime[index] = particle.lifetime;
    columns.size[index] = if particle.size.is_finite() { particle.size.max(0.0) } else { 0.0 };
    if let Some(slot) = columns.color.get_mut(index) {
        *slot = color;
    }
    if let Some(slot) = columns.rotation.get_mut(index) {
        (*slot, columns.spin[index]) = (particle.rotation, particle.spin);
    }
}
