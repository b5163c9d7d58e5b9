//! Solves contacts, one substep at a time.

use std::f32::consts::TAU;

use bevy_math::Vec3A;

use super::{
    Bodies, Body,
    contacts::{Contact, Contacts},
};

/// A contact is a spring with this natural frequency, as a fraction of the substep rate. Stiffer
/// is unstable.
const FREQUENCY: f32 = 0.25;
/// Its damping ratio. Far above 1, an overlap closes gently and nothing rings.
const DAMPING: f32 = 5.0;
/// How many bounces can follow from one another within a substep.
const BOUNCE_ROUNDS: usize = 12;

/// How an overlap is corrected: the coefficients of Catto's soft constraint.
#[derive(Clone, Copy)]
struct Softness {
    /// The speed of parting for each unit of overlap.
    rate: f32,
    /// How much of the full impulse is applied. The rest of the old one is forgotten.
    firmness: f32,
}

impl Contact {
    pub(super) fn gap_now(&self, bodies: &[Body]) -> f32 {
        self.gap + (bodies[self.b as usize].moved - bodies[self.a as usize].moved).dot(self.normal)
    }

    fn relative_velocity(&self, bodies: &[Body]) -> Vec3A {
        bodies[self.b as usize].velocity - bodies[self.a as usize].velocity
    }

    /// Gives `impulse` to `b`, and its opposite to `a`.
    fn apply(&self, bodies: &mut [Body], impulse: Vec3A) {
        let a = &mut bodies[self.a as usize];
        a.velocity -= impulse * a.inverse_mass;
        let b = &mut bodies[self.b as usize];
        b.velocity += impulse * b.inverse_mass;
    }

    /// The friction impulse nearest to `wanted` that a normal impulse allows.
    fn limited(&self, wanted: Vec3A, push: f32) -> Vec3A {
        wanted * (self.friction * push / (wanted.length() + 1e-30)).min(1.0)
    }

    #[inline]
    fn solve(&mut self, bodies: &mut [Body], softness: Softness, per_second: f32) {
        let (gap, velocity) = (self.gap_now(bodies), self.relative_velocity(bodies));
        let parting = velocity.dot(self.normal);
        // While apart, the two may close exactly their gap in this substep.
        let (rate, firmness) =
            if gap > 0.0 { (per_second, 1.0) } else { (softness.rate, softness.firmness) };
        let push = (firmness * (self.push - self.mass * (parting + gap * rate))).max(0.0);
        let grip = self.limited(self.grip - (velocity - self.normal * parting) * self.mass, push);
        self.apply(bodies, self.normal * (push - self.push) + (grip - self.grip));
        (self.push, self.grip) = (push, grip);
    }
}

impl Contacts {
    /// Applies each fast hit as an exact impulse at its own moment, which keeps an elastic ball's
    /// energy. What is left is slow, and the soft contacts bring it to rest.
    pub fn bounce(&mut self, bodies: &mut Bodies, h: f32) {
        let Bodies { all, balls, .. } = bodies;
        for _ in 0..BOUNCE_ROUNDS {
            let mut any = false;
            for springy in &self.springy {
                let contact = &mut self.list[springy.contact as usize];
                let velocity = contact.relative_velocity(all);
                if -velocity.dot(contact.normal) <= springy.slowest {
                    continue;
                }
                let of =
                    |body: u32| balls.get(body as usize).map_or(Vec3A::ZERO, |ball| ball.gained);
                let (gained, gap) = (of(contact.b) - of(contact.a), contact.gap_now(all));
                let closed = -(velocity - gained * 0.5).dot(contact.normal) * h;
                // The contacts that follow take the velocity at the substep's end to last all of it.
                if gap > closed.max(-velocity.dot(contact.normal) * h) || closed <= 0.0 {
                    continue;
                }
                let t = (gap / closed).clamp(0.0, 1.0);
                let velocity = velocity - gained * (1.0 - t);
                let parting = velocity.dot(contact.normal).min(0.0);
                let push = -parting * (1.0 + springy.restitution) * contact.mass;
                let grip =
                    contact.limited((contact.normal * parting - velocity) * contact.mass, push);
                let impulse = contact.normal * push + grip;
                contact.apply(all, impulse);
                // The new velocity will act for the whole substep, so the part before the hit is
                // taken back in advance.
                for (body, sign) in [(contact.a, 1.0), (contact.b, -1.0)] {
                    let body = &mut all[body as usize];
                    body.moved += impulse * (sign * body.inverse_mass * t * h);
                }
                (contact.push, contact.grip) = (0.0, Vec3A::ZERO);
                (contact.touched, any) = (true, true);
            }
            if !any {
                break;
            }
        }
    }

    pub fn warm_start(&self, bodies: &mut Bodies) {
        for contact in &self.list {
            contact.apply(&mut bodies.all, contact.normal * contact.push + contact.grip);
        }
    }

    /// Stops bodies from closing, and parts those that overlap.
    pub fn push_apart(&mut self, bodies: &mut Bodies, h: f32) {
        let turn = TAU * FREQUENCY;
        let stiffness = turn * (2.0 * DAMPING + turn);
        let softness = Softness {
            rate: turn / (2.0 * DAMPING + turn) / h,
            firmness: stiffness / (1.0 + stiffness),
        };
        for contact in &mut self.list {
            contact.solve(&mut bodies.all, softness, 1.0 / h);
            let pushing = contact.push > 0.0;
            contact.touched |= pushing;
            bodies.all[contact.a as usize].held |= pushing;
            bodies.all[contact.b as usize].held |= pushing;
        }
    }

    /// Takes back the speed that parting gave, so that an overlap adds no energy.
    pub fn relax(&mut self, bodies: &mut Bodies, h: f32) {
        for contact in self.list.iter_mut().filter(|contact| contact.push > 0.0) {
            contact.solve(&mut bodies.all, Softness { rate: 0.0, firmness: 1.0 }, 1.0 / h);
        }
    }
}
