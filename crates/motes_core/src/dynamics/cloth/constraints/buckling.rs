//! Lets a flat cloth or a straight rope buckle when it is compressed.
//!
//! The edges of a cloth that lies exactly in a plane push only within that plane, so it would stand on its
//! edge, or crumple without leaving the floor. Real cloth is never so flat. As in the analysis of thin
//! plates, it gets an initial imperfection: its compressed edges are solved as if it had shallow ripples.
//! They last only a moment each time that the compression doubles, or they would keep it from coming to rest.

use std::f32::consts::TAU;

use bevy_math::Vec3A;

use super::set::ClothContext;
use crate::dynamics::cloth::{model::ClothModel, particles::ClothParticles};

/// The steepest slope of a ripple.
const SLOPE: f32 = 0.1;
/// The length of a ripple, in particles.
const WAVELENGTH: f32 = 9.3;
/// A cloth is flat where no edge leaves its plane at more than this slope. Elsewhere it buckles by itself.
const FLAT: f32 = 1e-3;
/// An edge is compressed once it bears about this many times the weight of a particle.
const LOAD: f32 = 2.0;
/// The ripples last for so many seconds.
const DURATION: f32 = 0.25;
/// A compression is forgotten as the cloth moves by about so many times its spacing.
const MEMORY: f32 = 10.0;
/// So many edges are looked at in a step.
const SAMPLES: usize = 64;
/// The way that a rope leans, in its own frame. No likely rope lies along it.
const LEAN: Vec3A = Vec3A::new(0.48, 0.64, 0.6);

#[derive(Debug, Default)]
pub(super) struct Buckling {
    /// The compression that its flat parts have been tried with.
    borne: f32,
    /// For how many more seconds it has ripples.
    time_left: f32,
    /// The first edge of the next sample.
    first_sample: usize,
}

impl Buckling {
    /// Calls `tilt` with each edge that needs it in this step, and with what to add to the way between its ends.
    pub fn tilt_edges(
        &mut self,
        particles: &ClothParticles,
        &ClothContext { model, dt, time, .. }: &ClothContext,
        mut tilt: impl FnMut(usize, Vec3A),
    ) {
        let keeps_to_plane = model.is_2d && !model.topology.is_rope();
        if keeps_to_plane || model.skin.is_some() || !model.scale.is_steady(time) {
            return;
        }
        let extent = particles.origin.abs().max_element()
            + model.spacing * (model.topology.particle_count() as f32).sqrt();
        let sheet = Sheet { model, particles, rounding: 2.0 * f32::EPSILON * extent };
        self.watch(&sheet, dt);
        if self.time_left <= 0.0 {
            return;
        }
        // What the ripples have begun to lift keeps them, and what hangs in folds gets none.
        for (index, edge) in model.topology.stretch_edges().iter().enumerate() {
            if sheet.compression(index) > 0.0 && sheet.is_flat(index, 2.0 * SLOPE) {
                let [a, b] = edge.slots;
                let offset = particles.offset(a, b);
                let tilted = offset + sheet.normal(index) * (sheet.ripple(b) - sheet.ripple(a));
                tilt(index, tilted.normalize_or_zero() * offset.length() - offset);
            }
        }
    }

    /// Starts the ripples if a flat part is compressed twice as much as it has borne.
    fn watch(&mut self, sheet: &Sheet, dt: f32) {
        let count = sheet.model.topology.stretch_edges().len();
        let stride = count / SAMPLES + 1;
        self.first_sample = (self.first_sample + 1) % stride;
        let (mut greatest, mut speeds) = (0.0, 0.0);
        for edge in (self.first_sample..count).step_by(stride) {
            speeds += sheet.particles.velocity(sheet.model.topology.edges[edge].slots[0]).length();
            let compression = sheet.compression(edge);
            if compression > greatest && sheet.is_flat(edge, FLAT) {
                greatest = compression;
            }
        }
        if greatest > 2.0 * self.borne {
            (self.borne, self.time_left) = (greatest, DURATION);
        } else {
            let travel = speeds * dt * stride as f32 / count as f32;
            let kept = 1.0 - travel / (MEMORY * sheet.model.spacing);
            self.borne = greatest.min(self.borne).max(self.borne * kept);
            self.time_left = (self.time_left - dt).max(0.0);
        }
    }
}

/// A cloth or a rope at the start of a step.
struct Sheet<'a> {
    model: &'a ClothModel,
    particles: &'a ClothParticles,
    /// The error of a position.
    rounding: f32,
}

impl Sheet<'_> {
    /// How much too short an edge is, or 0 if it bears no load to speak of.
    #[inline]
    fn compression(&self, edge: usize) -> f32 {
        let Self { model, particles, rounding } = *self;
        let [a, b] = model.topology.edges[edge].slots;
        let shortening = model.rest_lengths[edge] - particles.offset(a, b).length() - rounding;
        let bears_load = shortening > 0.0
            && shortening > LOAD * particles.fall(a).length()
            && particles.inverse_mass(a) + particles.inverse_mass(b) > 0.0
            && !model.tears.is_torn(edge);
        if bears_load { shortening } else { 0.0 }
    }

    /// Whether no edge at an edge's ends leaves its plane at more than a slope.
    fn is_flat(&self, edge: usize, slope: f32) -> bool {
        let normal = self.normal(edge);
        let tolerance = slope * self.model.rest_lengths[edge] + self.rounding;
        self.model.topology.edges[edge].slots.into_iter().all(|slot| {
            let mut offsets = self.model.neighbors(slot).map(|it| self.particles.offset(slot, it));
            offsets.all(|offset| offset.dot(normal).abs() <= tolerance)
        })
    }

    /// The direction across the cloth at an edge. A mirror image has the mirror image of it.
    fn normal(&self, edge: usize) -> Vec3A {
        let Self { model, particles, .. } = *self;
        let topology = &*model.topology;
        let [from, to] = topology.edges[edge].slots;
        let Some(&face) = topology.adjacency.faces.of(from).first() else {
            let lean = model.scale.orientation() * LEAN;
            let lean = if model.is_2d { lean.with_z(0.0) } else { lean };
            return lean.reject_from(particles.offset(from, to)).normalize_or_zero();
        };
        let [a, b, c] = topology.face_slots(topology.faces[face as usize]);
        let normal = particles.offset(a, b).cross(particles.offset(a, c));
        let normal = normal.reject_from(particles.offset(from, to));
        normal.normalize_or_zero() * model.scale.pose().handedness()
    }

    /// The height of the imperfection at a slot. With a wave along each axis, folds run straight across a push.
    fn ripple(&self, slot: u32) -> f32 {
        let model = self.model;
        let wavenumber = TAU / (WAVELENGTH * model.spacing);
        let rest = model.stretch * model.topology.rest_positions[slot as usize].to_vec3a();
        let waves = (rest * wavenumber + 1.0).map(libm::sinf);
        waves.element_sum() * (SLOPE / wavenumber)
    }
}
