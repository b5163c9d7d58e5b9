//! The force of the air on a cloth: drag along the flow, and lift across it.

use bevy_math::{Vec3, Vec3A};

use super::model::ClothModel;
use crate::{
    effect::Air,
    noise::{NoiseField, Pattern},
    particles::{ColumnsMut, Particles},
    simd::*,
    step::StepContext,
};

/// The drag of a surface that is edge-on to the flow, as a fraction of that of one that faces it.
const SKIN_DRAG: f32 = 0.02;

/// The buffers that computing the force needs.
#[derive(Debug, Default)]
pub(super) struct Aerodynamics {
    /// For each slot, its position, so that a face loads a corner at once.
    positions: Vec<Vec3A>,
    /// For each slot, its normal times the area that it stands for.
    area_normals: Vec<Vec3A>,
    /// For each particle of the pool, the velocity of the gusts there.
    gusts: Vec<Vec3>,
}

impl Aerodynamics {
    /// Adds one step of the air's force to each particle's velocity.
    ///
    /// With u the air's velocity relative to a particle, A its area, n its normal and θ the angle
    /// between n and u, the force is ½ ρ |u|² A (c_drag |cos θ| û + c_lift cos θ (n - û cos θ)).
    pub fn apply(&mut self, model: &ClothModel, pool: &mut Particles, context: &StepContext) {
        let (air, topology) = (&scaled(&model.settings.air, context.scale), &*model.topology);
        let runs_through_it = model.skin.is_some() && !topology.is_rope();
        if air.density == 0.0 || (air.wind == Vec3::ZERO && air.gusts == 0.0 && !runs_through_it) {
            return;
        }
        let mut columns = pool.columns_mut();
        self.sum_normals(model, &columns);
        self.gusts.clear();
        self.gusts.resize(topology.particle_count(), Vec3::ZERO);
        if air.gusts > 0.0 {
            let stays_in_plane = model.is_2d && air.wind.z == 0.0;
            let axes = if stays_in_plane { Vec3::new(1.0, 1.0, 0.0) } else { Vec3::ONE };
            gusts(air, axes, &columns.position, context, &mut self.gusts);
        }

        // A rope has no faces, and shows the same area to a flow from any direction.
        let thickness = model.settings.thickness * context.scale;
        let rope_area = if topology.is_rope() { model.spacing * thickness } else { 0.0 };
        let slots = topology.pool_indices.iter().zip(&self.area_normals).zip(&model.masses);
        for ((&particle, area_normal), mass) in slots {
            let velocity = columns.velocity_of(particle as usize);
            let flow = (air.wind + self.gusts[particle as usize] - velocity).to_vec3a();
            let (direction, speed) = flow.normalize_and_length();
            let (area, normal) = (area_normal.length(), area_normal.normalize_or_zero());
            let cos = normal.dot(direction);
            let exposure = cos.abs() + SKIN_DRAG;
            let drag = direction * (air.drag * (area * exposure + rope_area));
            let lift = (normal - direction * cos) * (air.lift * area * cos);

            // An explicit step would change the velocity by this fraction of the flow's speed. As in
            // an implicit step, dividing keeps the change below that speed, however light the cloth.
            let fraction = (drag + lift) * (0.5 * air.density * speed * context.dt as f32 / mass);
            let max_fraction = exposure.max(f32::from(area == 0.0));
            let change = fraction * (speed / (1.0 + fraction.length() / max_fraction));
            columns.set_velocity(particle as usize, velocity + change.to_vec3());
        }
    }

    /// Gives each corner of each face a third of the face's area, along its normal.
    fn sum_normals(&mut self, model: &ClothModel, columns: &ColumnsMut) {
        let topology = &*model.topology;
        self.area_normals.clear();
        self.area_normals.resize(topology.particle_count(), Vec3A::ZERO);
        self.positions.clear();
        self.positions.extend(
            topology
                .pool_indices
                .iter()
                .map(|&index| columns.position_of(index as usize).to_vec3a()),
        );
        let (positions, normals) = (&self.positions[..], &mut self.area_normals[..]);
        for &face in model.faces() {
            let [a, b, c] = topology.face_slots(face);
            let (a, b, c) = (a as usize, b as usize, c as usize);
            let third = (positions[b] - positions[a]).cross(positions[c] - positions[a]) / 6.0;
            normals[a] += third;
            normals[b] += third;
            normals[c] += third;
        }
    }
}

/// The air in which a cloth of the same mass, `scale` times as large, moves at the same tempo.
fn scaled(air: &Air, scale: f32) -> Air {
    Air {
        wind: air.wind * scale,
        gusts: air.gusts * scale,
        gust_size: air.gust_size * scale,
        density: air.density / (scale * scale * scale),
        ..*air
    }
}

/// Writes the velocity of the gusts at each of `positions`: turbulence that the wind carries along.
fn gusts(
    air: &Air,
    axes: Vec3,
    positions: &[&mut [f32]; 3],
    context: &StepContext,
    out: &mut [Vec3],
) {
    let phase = context.time * f64::from(air.gust_change);
    let field =
        NoiseField::new(air.gusts, air.gust_size, 2, axes * Vec3::new(1.0, 0.3, 1.0), phase);
    let field = field.shifted(context.origin_shift);
    let period = f64::from(air.gust_size) * NoiseField::PERIOD as f64;
    let blown = (air.wind.as_dvec3() * context.time % period).as_vec3();
    dispatch!(context.simd.get(), simd => for_lanes!(simd, out.len(), |lanes| {
        let gust = field.at(simd, Pattern::Turbulence, lanes.load3(positions).plus(-blown));
        for lane in 0..lanes.count {
            out[lanes.start + lane] = Vec3::new(gust.x[lane], gust.y[lane], gust.z[lane]);
        }
    }));
}
