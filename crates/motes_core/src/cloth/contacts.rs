//! What a cloth touches: obstacles, balls and itself. Candidates are found once a step, and
//! positions are corrected in each substep.

use bevy_math::Vec3A;

use super::{
    Sheet,
    face::{BallAndFace, mixed, nearest},
    motion::State,
};
use crate::{
    contact::Obstacles,
    effect::Cloth,
    solver::{Bodies, grid::Grid},
};

/// The most passes that put balls back on their own side of the cloth, in a substep.
const MAX_UNCROSSINGS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Touches {
    grid: Grid,
    /// Which of the cloth's obstacles, its piece, and a slot. In order of obstacle.
    obstacles: Vec<(u32, u32, u32)>,
    /// A ball, and a triangle's slots. A rope's segment repeats its second.
    balls: Vec<(u32, [u32; 3])>,
    /// Two slots, and the least distance between them.
    pairs: Vec<([u32; 2], f32)>,
}

impl Sheet {
    pub(super) fn find_touches(
        &mut self,
        bodies: &Bodies,
        layers: u32,
        obstacles: Obstacles,
        dt: f32,
    ) {
        let mut touches = std::mem::take(&mut self.touches);
        touches.obstacles.clear();
        touches.balls.clear();
        touches.pairs.clear();
        let (state, slots) = (&self.state, 0..self.masses.len() as u32);

        // A pin can hand its speed to any particle within the step.
        let pulled =
            self.pins.targets.iter().map(|pin| state.velocity(pin.0).length()).fold(0.0, f32::max);
        let margin = 0.5 * (self.settings.thickness + self.spacing);
        for (nth, obstacle) in (0..).zip(obstacles.iter()) {
            let ends = [obstacle.frame(0.0), obstacle.frame(1.0)];
            for slot in slots.clone().filter(|&slot| state.inverse_mass[slot as usize] > 0.0) {
                let reach = margin + (1.5 * state.velocity(slot).length() + pulled) * dt;
                let at = state.origin + state.position(slot);
                obstacle.near(&ends, at, reach, |touch| {
                    touches.obstacles.push((nth, touch.piece, slot))
                });
            }
        }
        if self.settings.mutual && !bodies.balls.is_empty() {
            self.find_balls(&mut touches, bodies, layers, dt);
        }
        if self.settings.self_collision {
            self.find_pairs(&mut touches, dt);
        }
        self.touches = touches;
    }

    fn find_balls(&self, touches: &mut Touches, bodies: &Bodies, layers: u32, dt: f32) {
        let state = &self.state;
        let balls = (0..)
            .zip(bodies.balls.iter().zip(&bodies.all))
            .filter(|(_, (ball, _))| ball.layers & layers != 0);
        touches.grid.fill(balls.map(|(index, (ball, body))| {
            (index, ball.start - state.origin, 1.5 * ball.radius + body.velocity.length() * dt)
        }));
        let segments = self
            .neighbours()
            .filter(|(index, _)| self.weave.faces.is_empty() && !self.torn[*index]);
        let faces = self.faces.iter().map(|&face| self.weave.corners(face));
        for slots in faces.chain(segments.map(|(_, [a, b])| [a, b, b])) {
            let corners = slots.map(|slot| state.position(slot));
            let center = corners.iter().sum::<Vec3A>() / 3.0;
            let reach = corners.iter().map(|corner| corner.distance(center)).fold(0.0, f32::max)
                + 0.5 * self.settings.thickness
                + slots.map(|slot| state.velocity(slot).length()).into_iter().fold(0.0, f32::max)
                    * dt;
            touches.grid.near(center, reach, touches.grid.max_reach, |ball, _| {
                touches.balls.push((ball, slots))
            });
        }
    }

    /// Each particle is a ball as wide as the spacing, so none fits between others.
    fn find_pairs(&self, touches: &mut Touches, dt: f32) {
        let (state, slots) = (&self.state, 0..self.masses.len() as u32);
        let width = self.spacing * self.settings.rest_length.min(1.0);
        let drift =
            slots.clone().map(|slot| state.velocity(slot)).sum::<Vec3A>() / slots.len() as f32;
        let balls = slots.map(|slot| {
            let travel = state.velocity(slot).distance(drift) * dt;
            (slot, state.position(slot), 0.55 * width + travel.min(1.5 * width))
        });
        touches.grid.fill(balls.clone());
        for (a, center, reach) in balls {
            touches.grid.pairs_of(a, center, reach, 256, |b| {
                // Those that are near in the cloth may come a little nearer than they rest.
                let least = width.min(0.7 * self.span([a, b]) * self.settings.rest_length);
                let closing = state.velocity(a).distance(state.velocity(b)) * dt;
                if center.distance(state.position(b)) < least + 0.25 * width + closing {
                    touches.pairs.push(([a, b], least));
                }
            });
        }
    }
}

/// The correction that stops a slip along a surface, as far as friction allows after a push.
fn grip(slip: Vec3A, normal: Vec3A, friction: f32, push: f32) -> Vec3A {
    let slip = slip - normal * slip.dot(normal);
    -slip * (friction * push / (slip.length() + 1e-30)).min(1.0)
}

impl Touches {
    pub fn keep_apart(&self, state: &mut State) {
        for &([a, b], least) in &self.pairs {
            let offset = state.position(b) - state.position(a);
            let (distance, weights) =
                (offset.length(), [a, b].map(|slot| state.inverse_mass[slot as usize]));
            if distance < least && distance * (weights[0] + weights[1]) > 0.0 {
                let push = offset * ((least - distance) / (distance * (weights[0] + weights[1])));
                state.shift(a, -push * weights[0]);
                state.shift(b, push * weights[1]);
            }
        }
    }

    /// As with obstacles, the plane between a ball and a face is the one from the start of the
    /// substep, since a stiff spring can snatch a light particle right across a ball.
    pub fn meet_balls(&self, state: &mut State, bodies: &mut Bodies, cloth: &Cloth) {
        let mut violent = false;
        for &(ball, slots) in &self.balls {
            let mut pair = BallAndFace::new(state, bodies, ball, slots);
            let shares = nearest(pair.starts, pair.start);
            let (normal, distance) =
                (pair.start - mixed(pair.starts, shares)).normalize_and_length();
            let slip = pair.center
                - pair.start
                - (mixed(pair.corners, shares) - mixed(pair.starts, shares));
            let overlap = pair.radius + 0.5 * cloth.thickness - distance;
            let depth = overlap.min(0.25 * pair.radius) - slip.dot(normal);
            if depth > 0.0 && distance > 0.0 {
                violent |= depth > 0.25 * pair.radius;
                pair.part(shares, normal * depth + grip(slip, normal, cloth.friction, depth));
            }
        }

        // After large corrections, a face may still have turned through a ball's centre.
        for _ in 0..MAX_UNCROSSINGS {
            if !std::mem::take(&mut violent) {
                break;
            }
            for &(ball, slots) in &self.balls {
                let mut pair = BallAndFace::new(state, bodies, ball, slots);
                if let Some((shares, correction)) = pair.crossing() {
                    pair.part(shares, correction);
                    violent = true;
                }
            }
        }
    }

    /// Each particle is kept in front of the plane that faced it at the start of the substep, so it
    /// cannot cross however thin an obstacle. `span` is the substep's part of the step.
    pub fn meet_obstacles(
        &self,
        state: &mut State,
        obstacles: Obstacles,
        span: [f32; 2],
        cloth: &Cloth,
    ) {
        let radius = (0.5 * cloth.thickness).max(1e-4);
        for touches in self.obstacles.chunk_by(|a, b| a.0 == b.0) {
            let obstacle = &obstacles.all[obstacles.met[touches[0].0 as usize] as usize];
            let [before, after] = span.map(|t| obstacle.frame(t).measured_from(state.origin));
            for &(_, piece, slot) in touches {
                let start = state.start(slot);
                let (distance, normal) = obstacle.distance(&before, piece, start);
                let slip = state.position(slot) - start - before.carry(&after, start);
                let depth = -(distance - radius).max(0.0) - slip.dot(normal);
                if depth > 0.0 {
                    state.shift(slot, normal * depth + grip(slip, normal, cloth.friction, depth));
                }
                // What was inside already comes out without being thrown.
                if distance < radius {
                    state.relocate(slot, normal * (radius - distance + depth.min(0.0)).max(0.0));
                }
            }
        }
    }
}
