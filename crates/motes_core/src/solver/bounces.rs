//! Fast hits between bodies.

use bevy_math::Vec3A;

use super::{
    Bodies, Body,
    contacts::Contact,
    impulses::{Impulses, Place},
};

/// How many bounces can follow from one another within a substep.
const ROUNDS: usize = 12;

/// A contact that may bounce.
#[derive(Debug, Clone, Copy)]
pub(super) struct Springy {
    pub contact: Contact,
    pub place: Place,
    pub restitution: f32,
    pub slowest: f32,
}

/// Applies each fast hit as an exact impulse at its own moment, which keeps an elastic ball's
/// energy. What is left is slow, and the soft contacts bring it to rest.
pub(super) fn bounce(list: &[Springy], impulses: &mut Impulses, bodies: &mut Bodies, h: f32) {
    for _ in 0..ROUNDS {
        let mut any = false;
        for springy in list.iter().filter(|springy| springy.bounce(bodies, h)) {
            impulses.replace_with_bounce(springy.place);
            any = true;
        }
        if !any {
            break;
        }
    }
}

impl Springy {
    /// Returns whether it did.
    #[inline]
    fn bounce(&self, Bodies { all, balls, .. }: &mut Bodies, h: f32) -> bool {
        let Contact { a, b, normal, mass, friction, .. } = self.contact;
        let normal = Vec3A::from(normal);
        let velocity = all[b as usize].velocity - all[a as usize].velocity;
        if -velocity.dot(normal) <= self.slowest {
            return false;
        }
        let of = |body: u32| balls.get(body as usize).map_or(Vec3A::ZERO, |ball| ball.gained);
        let (gained, gap) = (of(b) - of(a), self.contact.gap_now(all));
        let closed = -(velocity - gained * 0.5).dot(normal) * h;
        // The contacts that follow take the velocity at the substep's end to last all of it.
        if gap > closed.max(-velocity.dot(normal) * h) || closed <= 0.0 {
            return false;
        }
        let t = (gap / closed).clamp(0.0, 1.0);
        let velocity = velocity - gained * (1.0 - t);
        let parting = velocity.dot(normal).min(0.0);
        let push = -parting * (1.0 + self.restitution) * mass;
        let grip = ((normal * parting - velocity) * mass).clamp_length_max(friction * push);
        for (body, sign) in [(a, -1.0), (b, 1.0)] {
            let Body { velocity, moved, inverse_mass, .. } = &mut all[body as usize];
            let change = (normal * push + grip) * (sign * *inverse_mass);
            *velocity += change;
            // The new velocity will act for the whole substep, so the part before the hit is taken
            // back in advance.
            *moved -= change * (t * h);
        }
        true
    }
}
