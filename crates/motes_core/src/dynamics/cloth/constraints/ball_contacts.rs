//! Contacts between a cloth's faces and the balls of its island, which push each other.

use bevy_math::Vec3A;

use super::{
    face::{BallAndFace, closest_barycentric, interpolate},
    friction::contact_correction,
    set::{ClothConstraintSet, ClothContext},
};
use crate::{
    dynamics::{
        cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
        solver::{bodies::Bodies, context::Substep},
        spatial_hash::SpatialHash,
    },
    effect::Cloth,
};

/// The most passes in a substep that put balls back on their own side of the cloth.
const MAX_UNTANGLING_PASSES: usize = 8;
/// A substep removes at most this many radii of an overlap that it started with. A correction larger
/// than this may also have turned another face through a ball.
const MAX_OVERLAP: f32 = 0.25;

/// A ball that may touch a face in this step.
#[derive(Debug, Clone, Copy)]
struct Candidate {
    ball: u32,
    /// The corners of the face. A rope's segment repeats its second end.
    slots: [u32; 3],
}

#[derive(Debug, Default)]
pub(super) struct BallContacts {
    hash: SpatialHash,
    candidates: Vec<Candidate>,
}

impl ClothConstraintSet for BallContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout {
            self.candidates.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, bodies: &Bodies, cloth: &ClothContext) {
        self.candidates.clear();
        let ClothContext { model, layers, dt, .. } = *cloth;
        if !model.settings.mutual || bodies.balls.is_empty() {
            return;
        }
        let balls = (0..).zip(bodies.balls.iter().zip(&bodies.all));
        let on_layers = balls.filter(|(_, (ball, _))| ball.layers & layers != 0);
        self.hash.fill(on_layers.map(|(index, (ball, body))| {
            (index, ball.start - particles.origin, 1.5 * ball.radius + body.velocity.length() * dt)
        }));
        if model.topology.is_rope() {
            for (_, edge) in model.intact_stretch_edges() {
                let [a, b] = edge.slots;
                self.find_candidates([a, b, b], particles, cloth);
            }
        } else {
            for &face in model.faces() {
                self.find_candidates(model.topology.face_slots(face), particles, cloth);
            }
        }
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        bodies: &mut Bodies,
        cloth: &ClothContext,
        _: Substep,
    ) {
        let mut may_be_tangled = self.separate(particles, bodies, &cloth.model.settings);
        for _ in 0..MAX_UNTANGLING_PASSES {
            if !may_be_tangled {
                break;
            }
            may_be_tangled = self.untangle(particles, bodies);
        }
    }

    fn validate(&self, model: &ClothModel) {
        let mut slots = self.candidates.iter().flat_map(|candidate| candidate.slots);
        assert!(slots.all(|slot| (slot as usize) < model.topology.particle_count()));
    }
}

impl BallContacts {
    /// Lists the balls that can reach a face's bounding sphere in this step.
    #[inline]
    fn find_candidates(
        &mut self,
        slots: [u32; 3],
        particles: &ClothParticles,
        cloth: &ClothContext,
    ) {
        let corners = slots.map(|slot| particles.position(slot));
        let center = corners.iter().sum::<Vec3A>() / 3.0;
        let size = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max);
        let speed = slots.iter().map(|&slot| particles.velocity(slot).length()).fold(0.0, f32::max);
        let radius = size + 0.5 * cloth.model.settings.thickness + speed * cloth.dt;
        self.hash
            .overlapping(center, radius, |ball| self.candidates.push(Candidate { ball, slots }));
    }

    /// Pushes each ball and face apart, and returns whether any correction was large.
    ///
    /// The plane between the two is the one from the start of the substep, because a stiff edge can
    /// pull a light particle right across a ball within one.
    fn separate(&self, particles: &mut ClothParticles, bodies: &mut Bodies, cloth: &Cloth) -> bool {
        let mut any_large = false;
        for &Candidate { ball, slots } in &self.candidates {
            let mut pair = BallAndFace::new(particles, bodies, ball, slots);
            let weights = closest_barycentric(pair.previous_corners, pair.previous_center);
            let previous_point = interpolate(pair.previous_corners, weights);
            let (normal, distance) = (pair.previous_center - previous_point).normalize_and_length();
            let face_motion = interpolate(pair.corners, weights) - previous_point;
            let motion = pair.center - pair.previous_center - face_motion;
            let overlap = pair.radius + 0.5 * cloth.thickness - distance;
            let depth = overlap.min(MAX_OVERLAP * pair.radius) - motion.dot(normal);
            if depth > 0.0 && distance > 0.0 {
                any_large |= depth > MAX_OVERLAP * pair.radius;
                pair.separate(weights, contact_correction(normal, depth, motion, cloth.friction));
            }
        }
        any_large
    }

    /// Puts back each ball whose centre has passed through a face, and returns whether any had.
    fn untangle(&self, particles: &mut ClothParticles, bodies: &mut Bodies) -> bool {
        let mut any_crossed = false;
        for &Candidate { ball, slots } in &self.candidates {
            let mut pair = BallAndFace::new(particles, bodies, ball, slots);
            if let Some((weights, correction)) = pair.crossing() {
                pair.separate(weights, correction);
                any_crossed = true;
            }
        }
        any_crossed
    }
}
