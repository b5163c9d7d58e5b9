//! Contacts between a cloth's faces and the balls of its island, which push each other.
//!
//! Each ball looks for the faces along its path in each substep, and no contact is stored. So a
//! fast ball costs about what a slow one does, and a ball needs a few bytes.

use bevy_math::Vec3A;

use super::{
    face::{BallAndFace, center_of, closest_barycentric, interpolate},
    face_tree::FaceTree,
    friction::contact_correction,
    set::{ClothConstraintSet, ClothContext},
};
use crate::dynamics::{
    cloth::{changes::Changes, model::ClothModel, particles::ClothParticles},
    solver::{bodies::Bodies, context::Substep},
};

/// The most passes in a substep that put balls back on their own side of the cloth.
const MAX_UNTANGLING_PASSES: usize = 8;
/// The most passes after those, which stop what still crosses. Each leaves less that moves.
const MAX_REWINDING_PASSES: usize = 16;
/// A substep removes at most this many radii of an overlap that it started with. A correction larger
/// than this may also have turned another face through a ball.
const MAX_OVERLAP: f32 = 0.25;
/// A ball looks this many radii round its path, since one face can push it into another.
const SEARCH_RADIUS: f32 = 1.25;

#[derive(Debug, Default)]
pub(super) struct BallContacts {
    tree: FaceTree,
    /// The balls that are on the cloth's layers, each with its centre as the last substep left it.
    /// Whatever moves a ball after that is so part of its next path.
    balls: Vec<(u32, Vec3A)>,
}

impl ClothConstraintSet for BallContacts {
    fn update(&mut self, _: &ClothModel, changes: Changes) {
        if changes.layout || changes.topology || changes.tears {
            self.tree.clear();
        }
    }

    fn prepare(&mut self, particles: &mut ClothParticles, bodies: &Bodies, cloth: &ClothContext) {
        self.balls.clear();
        if cloth.model.settings.mutual {
            let on_layers =
                (0..).zip(&bodies.balls).filter(|(_, it)| it.layers & cloth.layers != 0);
            self.balls
                .extend(on_layers.map(|(ball, _)| (ball, center_of(particles, bodies, ball))));
        }
    }

    fn solve_substep(
        &mut self,
        particles: &mut ClothParticles,
        bodies: &mut Bodies,
        cloth: &ClothContext,
        substep: Substep,
    ) {
        if self.balls.is_empty() {
            return;
        }
        if substep.index == 0 {
            self.tree.fit(particles, cloth.model);
        } else {
            self.tree.follow(particles, cloth);
        }
        let mut may_be_tangled = self.any_pair(particles, bodies, cloth, separate);
        for pass in 0..MAX_UNTANGLING_PASSES + MAX_REWINDING_PASSES {
            if !may_be_tangled {
                break;
            }
            self.tree.follow(particles, cloth);
            let solve = if pass < MAX_UNTANGLING_PASSES { untangle } else { rewind };
            may_be_tangled = self.any_pair(particles, bodies, cloth, solve);
        }
        for (ball, center) in &mut self.balls {
            *center = center_of(particles, bodies, *ball);
        }
    }
}

impl BallContacts {
    /// Calls `solve` with each ball and each face near it, and returns whether any call held.
    fn any_pair(
        &self,
        particles: &mut ClothParticles,
        bodies: &mut Bodies,
        cloth: &ClothContext,
        solve: impl Fn(BallAndFace, &ClothContext) -> bool,
    ) -> bool {
        let mut any = false;
        for &(ball, start) in &self.balls {
            let radius = SEARCH_RADIUS * bodies.balls[ball as usize].radius + cloth.radius;
            self.tree.search([start, center_of(particles, bodies, ball)], radius, |slots| {
                any |= solve(BallAndFace::new(particles, bodies, ball, start, slots), cloth);
            });
        }
        any
    }
}

/// Pushes a ball and a face apart, and returns whether that may have left a face crossed.
///
/// The plane between the two is the one from the start of the substep, because a stiff edge can
/// pull a light particle right across a ball within one.
fn separate(mut pair: BallAndFace, cloth: &ClothContext) -> bool {
    let weights = closest_barycentric(pair.previous_corners, pair.previous_center);
    let previous_point = interpolate(pair.previous_corners, weights);
    let (normal, distance) = (pair.previous_center - previous_point).normalize_and_length();
    let face_motion = interpolate(pair.corners, weights) - previous_point;
    let motion = pair.center - pair.previous_center - face_motion;
    let overlap = pair.radius + cloth.radius - distance;
    let depth = overlap.min(MAX_OVERLAP * pair.radius) - motion.dot(normal);
    let is_touching = depth > 0.0 && distance > 0.0;
    if is_touching {
        let correction = contact_correction(normal, depth, motion, cloth.model.settings.friction);
        pair.separate(weights, correction, cloth.model);
    }
    let large = MAX_OVERLAP * pair.radius;
    let clear = (distance - large).max(0.0);
    (is_touching && depth > large) || pair.greatest_motion_squared() > clear * clear
}

/// Puts a ball back if its centre has passed through a face, and returns whether it had.
fn untangle(mut pair: BallAndFace, cloth: &ClothContext) -> bool {
    let Some((weights, correction)) = pair.crossing() else { return false };
    pair.separate(weights, correction, cloth.model);
    true
}

/// Stops a ball and a face if the one has passed through the other, and returns whether it had.
fn rewind(mut pair: BallAndFace, _: &ClothContext) -> bool {
    let has_crossed = pair.crossing().is_some();
    if has_crossed {
        pair.rewind();
    }
    has_crossed
}
