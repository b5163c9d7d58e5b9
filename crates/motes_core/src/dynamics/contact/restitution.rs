//! Restitution: the bounce of a fast hit.
//!
//! Each hit is applied as an exact impulse at its time of impact, so an elastic ball keeps its
//! energy. What remains is slow, and the soft contacts bring it to rest.

use bevy_math::{Vec3, Vec3A};

use super::{
    graph::{ContactGraph, ContactId},
    impact::Material,
};
use crate::dynamics::solver::bodies::Bodies;

/// The most passes over the contacts in a substep. One bounce can cause another, as in a row of
/// balls.
const MAX_ITERATIONS: usize = 12;

/// A contact whose fast hits are applied as impulses. It repeats what is needed to tell
/// that the contact is slow, as most are.
#[derive(Debug, Clone, Copy)]
pub(super) struct ElasticContact {
    pub normal: Vec3,
    pub bodies: [u32; 2],
    pub id: ContactId,
    pub restitution: f32,
    /// The approach speed at or below which the contact does not bounce.
    pub threshold: f32,
}

/// Bounces every contact that is hit in the coming substep of `h` seconds.
pub(super) fn apply_restitution(
    contacts: &[ElasticContact],
    graph: &mut ContactGraph,
    bodies: &mut Bodies,
    h: f32,
) {
    for _ in 0..MAX_ITERATIONS {
        let mut any_bounced = false;
        for contact in contacts {
            if contact.bounce(graph, bodies, h) {
                graph.mark_bounced(contact.id);
                any_bounced = true;
            }
        }
        if !any_bounced {
            break;
        }
    }
}

impl ElasticContact {
    /// If the bodies meet in this substep, applies the normal impulse -(1 + e) m vₙ and its friction,
    /// with vₙ the normal velocity at the time of impact. Returns whether they met.
    #[inline]
    fn bounce(&self, graph: &ContactGraph, bodies: &mut Bodies, h: f32) -> bool {
        let ([a, b], normal) = (self.bodies, Vec3A::from(self.normal));
        let velocity = bodies.all[b as usize].velocity - bodies.all[a as usize].velocity;
        if -velocity.dot(normal) <= self.threshold {
            return false;
        }
        let gain_of =
            |body: u32| bodies.balls.get(body as usize).map_or(Vec3A::ZERO, |it| it.velocity_gain);
        let gain = gain_of(b) - gain_of(a);
        let contact = graph.contact(self.id);
        let separation = contact.separation(&bodies.all);
        let approach = -(velocity - gain * 0.5).dot(normal) * h;
        // The soft contact judges the approach by the final velocity, not the mean. If either one
        // closes the separation, the bounce must come now, or the soft contact would absorb it.
        if separation > approach.max(-velocity.dot(normal) * h) || approach <= 0.0 {
            return false;
        }
        let impact_fraction = (separation / approach).clamp(0.0, 1.0);
        let velocity = velocity - gain * (1.0 - impact_fraction);
        let material = Material { restitution: self.restitution, friction: contact.friction };
        let impulse = material.velocity_change(velocity, normal) * contact.effective_mass;
        for (index, sign) in [(a, -1.0), (b, 1.0)] {
            let body = &mut bodies.all[index as usize];
            let change = impulse * (sign * body.inverse_mass);
            body.velocity += change;
            // The new velocity will be integrated over the whole substep, so the part of that
            // motion which comes before the impact is subtracted in advance.
            body.delta_position -= change * (impact_fraction * h);
        }
        true
    }
}
