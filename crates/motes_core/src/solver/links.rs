//! Springs between single particles.

use bevy_math::{Vec3, Vec3A};

use super::Bodies;
use crate::effect::SpringSettings;

/// A spring, for one step.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// What it joins.
    pub ends: [LinkEnd; 2],
    /// How it pulls.
    pub settings: SpringSettings,
    /// Its length at rest.
    pub rest_length: f32,
    /// Its length after the step.
    pub length: f32,
}

/// One end of a [`Link`].
#[derive(Debug, Clone, Copy)]
pub enum LinkEnd {
    /// A particle, by its pool's place in the group and its own in the pool.
    Particle(usize, usize),
    /// A point that goes from the first place to the second, whatever pulls it.
    Anchor(Vec3, Vec3),
}

#[derive(Debug, Clone, Copy)]
struct Joined {
    bodies: [usize; 2],
    /// From the first end to the second, at the start of the step.
    offset: Vec3A,
    rest_length: f32,
    settings: SpringSettings,
}

#[derive(Debug, Default)]
pub(super) struct Links(Vec<Joined>);

impl Joined {
    fn offset_now(&self, bodies: &Bodies) -> Vec3A {
        self.offset + bodies.all[self.bodies[1]].moved - bodies.all[self.bodies[0]].moved
    }
}

impl Links {
    pub fn gather(&mut self, links: &[Link], bodies: &mut Bodies, dt: f32) {
        self.0.clear();
        for link in links {
            let [(a, from), (b, to)] = link.ends.map(|end| match end {
                LinkEnd::Particle(pool, index) => {
                    let body = bodies.firsts[pool] as usize + index;
                    (body, bodies.balls[body].start)
                }
                LinkEnd::Anchor(from, to) => {
                    (bodies.add_driven(((to - from) / dt).into()) as usize, from.into())
                }
            });
            self.0.push(Joined {
                bodies: [a, b],
                offset: to - from,
                rest_length: link.rest_length,
                settings: link.settings,
            });
            (bodies.all[a].held, bodies.all[b].held) = (true, true);
        }
    }

    /// XPBD with damping: equation 26 of Macklin, Müller and Chentanez, "XPBD", times the stiffness
    /// so that a stiffness of 0 is a pure damper.
    pub fn solve(&self, bodies: &mut Bodies, h: f32) {
        for link in &self.0 {
            let [a, b] = link.bodies.map(|body| bodies.all[body]);
            let (direction, length) = link.offset_now(bodies).normalize_and_length();
            let weight = a.inverse_mass + b.inverse_mass;
            let (stretch, lengthening) =
                (length - link.rest_length, (b.velocity - a.velocity).dot(direction) * h);
            let (spring, damper) = (link.settings.stiffness * h * h, link.settings.damping * h);
            let pull = match spring.is_finite() {
                true => {
                    (spring * stretch + damper * lengthening) / (1.0 + (spring + damper) * weight)
                }
                false => stretch / weight,
            };
            for (body, sign) in link.bodies.into_iter().zip([1.0, -1.0]) {
                let body = &mut bodies.all[body];
                body.held = true;
                if weight > 0.0 && length > 0.0 {
                    let shift = direction * (sign * pull * body.inverse_mass);
                    body.moved += shift;
                    body.velocity += shift / h;
                }
            }
        }
    }

    pub fn finish(&self, links: &mut [Link], bodies: &Bodies) {
        for (link, joined) in links.iter_mut().zip(&self.0) {
            link.length = joined.offset_now(bodies).length();
        }
    }
}
