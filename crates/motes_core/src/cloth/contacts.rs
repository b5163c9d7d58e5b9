//! What a cloth touches: obstacles, balls and itself. Candidates are found once a step, and
//! positions are corrected in each substep.

use bevy_math::{Vec3, Vec3A};
use parry3d::{query::PointQueryWithLocation, shape::Triangle};

use super::{Sheet, motion::State};
use crate::{
    contact::Obstacles,
    effect::Cloth,
    solver::{Bodies, grid::Grid},
};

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
            (index, ball.start - state.origin, 1.1 * ball.radius + body.velocity.length() * dt)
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
                + state.velocity(slots[0]).length() * dt;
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
            touches.grid.pairs_of(a, center, reach, |b| {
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

    pub fn meet_balls(&self, state: &mut State, bodies: &mut Bodies, cloth: &Cloth) {
        for &(index, slots) in &self.balls {
            let (ball, body) = (&bodies.balls[index as usize], &mut bodies.all[index as usize]);
            let center = ball.start - state.origin + body.moved;
            let corners = slots.map(|slot| state.position(slot));
            let shares = nearest(corners, center);
            let mixed = |of: &dyn Fn(usize) -> Vec3A| {
                (0..3).map(|corner| of(corner) * shares[corner]).sum::<Vec3A>()
            };
            let (normal, distance) =
                (center - mixed(&|corner| corners[corner])).normalize_and_length();
            let depth = (ball.radius + 0.5 * cloth.thickness - distance).min(0.25 * ball.radius);
            let weights =
                [0, 1, 2].map(|corner| shares[corner] * state.inverse_mass[slots[corner] as usize]);
            let weight = body.inverse_mass
                + (0..3).map(|corner| weights[corner] * shares[corner]).sum::<f32>();
            if depth > 0.0 && distance > 0.0 && weight > 0.0 {
                let slip = body.velocity * state.h
                    - mixed(&|corner| corners[corner] - state.start(slots[corner]));
                let push = (normal * depth + grip(slip, normal, cloth.friction, depth)) / weight;
                body.moved += push * body.inverse_mass;
                body.velocity += push * (body.inverse_mass / state.h);
                (0..3).for_each(|corner| state.shift(slots[corner], -push * weights[corner]));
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

/// The barycentric coordinates of a triangle's nearest point.
fn nearest([a, b, c]: [Vec3A; 3], point: Vec3A) -> [f32; 3] {
    if b == c {
        let t = ((point - a).dot(b - a) / (b - a).length_squared().max(1e-30)).clamp(0.0, 1.0);
        return [1.0 - t, t, 0.0];
    }
    let triangle = Triangle::new(Vec3::from(a), b.into(), c.into());
    let (_, location) = triangle.project_local_point_and_get_location(point.into(), false);
    location.barycentric_coordinates().unwrap_or([1.0 / 3.0; 3])
}
