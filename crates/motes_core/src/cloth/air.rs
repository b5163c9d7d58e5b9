//! Wind on a cloth: drag along the flow, and lift across it.

use bevy_math::{Vec3, Vec3A};

use super::Sheet;
use crate::{
    Particles,
    step::{Tick, gusts},
};

/// The drag of a surface edge-on to the flow, against one that faces it.
const SKIN_DRAG: f32 = 0.02;

impl Sheet {
    /// Adds the air's push to each particle's velocity.
    pub fn blow(&mut self, pool: &mut Particles, tick: &Tick) {
        let air = &self.settings.air;
        if air.wind == Vec3::ZERO && air.gusts == 0.0 {
            return;
        }
        let mut columns = pool.columns_mut();
        let at = |slot: u32| {
            columns.position_of(self.weave.particles[slot as usize] as usize).to_vec3a()
        };

        // Each particle's normal, as long as the area that it stands for.
        self.facing.clear();
        self.facing.resize(self.masses.len(), Vec3A::ZERO);
        for &face in &self.faces {
            let corners = self.weave.corners(face);
            let [a, b, c] = corners.map(at);
            corners
                .iter()
                .for_each(|&slot| self.facing[slot as usize] += (b - a).cross(c - a) / 6.0);
        }
        self.winds.clear();
        self.winds.resize(self.masses.len(), Vec3::ZERO);
        if air.gusts > 0.0 {
            gusts(air, &columns.position, tick, &mut self.winds);
        }

        let rope_area =
            if self.weave.faces.is_empty() { self.spacing * self.settings.thickness } else { 0.0 };
        for ((&particle, facing), mass) in
            self.weave.particles.iter().zip(&self.facing).zip(&self.masses)
        {
            let velocity = columns.velocity_of(particle as usize);
            let flow = (air.wind + self.winds[particle as usize] - velocity).to_vec3a();
            let ((along, speed), area) = (flow.normalize_and_length(), facing.length());
            let normal = facing.normalize_or_zero();
            let cos = normal.dot(along);
            let drag = along * (air.drag * (area * (cos.abs() + SKIN_DRAG) + rope_area));
            let lift = (normal - along * cos) * (air.lift * area * cos);
            // The part of the flow's speed that the particle takes on. Dividing keeps it under all
            // of it, however light the cloth.
            let taken = (drag + lift) * (0.5 * air.density * speed * tick.dt as f32 / mass);
            let change = taken
                * (speed
                    / (1.0 + taken.length() / (cos.abs() + SKIN_DRAG).max(f32::from(area == 0.0))));
            columns.set_velocity(particle as usize, velocity + change.to_vec3());
        }
    }
}
