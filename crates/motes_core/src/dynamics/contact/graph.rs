//! The constraint graph, which colours contacts so that those in one SIMD packet share no body.

use super::{
    constraint::{Contact, Impulse},
    packet::{Packet, Softness, Solve},
};
use crate::{
    dynamics::solver::{bodies::Body, context::SolverContext},
    simd::{dispatch, eight::LANES},
};

/// The colour of a contact whose bodies have used all 32 others. Each such contact takes a packet.
const OVERFLOW_COLOR: usize = u32::BITS as usize;
/// How many overflow contacts an island may have, besides one for every two bodies.
const BASE_OVERFLOW: usize = 4096;

/// Where a contact is stored: its packet's index times [`LANES`], plus its lane.
#[derive(Debug, Clone, Copy)]
pub(super) struct ContactId(u32);

impl ContactId {
    fn packet(self) -> usize {
        self.0 as usize / LANES
    }

    fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}

/// A step's contacts, in packets that are ready to solve.
#[derive(Debug, Default)]
pub(super) struct ContactGraph {
    packets: Vec<Packet>,
    /// For each body before the dummy, a bit for each colour that its contacts have.
    used_colors: Vec<u32>,
    /// For each colour, the id of its next contact. A multiple of [`LANES`] calls for a new packet.
    next_ids: Vec<u32>,
    /// The body that unused lanes refer to.
    dummy_body: u32,
    overflow_count: usize,
}

impl ContactGraph {
    /// Removes every contact. No contact may use `dummy_body`, and a body after it may have only one.
    pub fn clear(&mut self, dummy_body: u32) {
        self.packets.clear();
        self.used_colors.clear();
        self.used_colors.resize(dummy_body as usize, 0);
        self.next_ids.clear();
        self.next_ids.resize(OVERFLOW_COLOR + 1, 0);
        self.dummy_body = dummy_body;
        self.overflow_count = 0;
    }

    /// The lowest colour that neither body has used.
    #[inline]
    fn free_color(&self, contact: &Contact) -> usize {
        let used = |body: u32| self.used_colors.get(body as usize).copied().unwrap_or(0);
        (used(contact.a) | used(contact.b)).trailing_ones() as usize
    }

    /// Whether a contact has a free colour, or fits in the overflow.
    ///
    /// A large ball among small ones needs the overflow. In a heap at one point every ball would,
    /// so the overflow is bounded, and the remaining contacts wait until the heap has opened.
    #[inline]
    pub fn has_room_for(&self, contact: &Contact) -> bool {
        self.overflow_count < BASE_OVERFLOW + self.used_colors.len() / 2
            || self.free_color(contact) < OVERFLOW_COLOR
    }

    /// Adds a contact, with the impulse to warm-start it with.
    #[inline]
    pub fn add(
        &mut self,
        contact: &Contact,
        impulse: Impulse,
        inverse_masses: [f32; 2],
    ) -> ContactId {
        let color = self.free_color(contact);
        self.overflow_count += usize::from(color == OVERFLOW_COLOR);
        for body in [contact.a, contact.b] {
            if let Some(used) = self.used_colors.get_mut(body as usize) {
                *used |= 1u32.unbounded_shl(color as u32);
            }
        }
        let next_id = &mut self.next_ids[color];
        if next_id.is_multiple_of(LANES as u32) || color == OVERFLOW_COLOR {
            *next_id = (self.packets.len() * LANES) as u32;
            self.packets.push(Packet::empty(self.dummy_body));
        }
        let id = ContactId(*next_id);
        *next_id += 1;
        self.packets[id.packet()].set(id.lane(), contact, impulse, inverse_masses);
        id
    }

    #[inline]
    pub fn impulse(&self, id: ContactId) -> Impulse {
        self.packets[id.packet()].impulse(id.lane())
    }

    /// Whether a contact has applied an impulse or bounced at any time in this step.
    pub fn has_touched(&self, id: ContactId) -> bool {
        self.packets[id.packet()].touched >> id.lane() & 1 == 1
    }

    /// Records that a contact has bounced, which leaves it no impulse to warm-start with.
    pub fn mark_bounced(&mut self, id: ContactId) {
        let packet = &mut self.packets[id.packet()];
        packet.set_impulse(id.lane(), Impulse::default());
        packet.touched |= 1 << id.lane();
    }

    pub fn warm_start(&self, bodies: &mut [Body], step: &SolverContext) {
        dispatch!(step.simd, simd => for packet in &self.packets {
            packet.warm_start(simd, bodies);
        });
    }

    /// Stops bodies from closing, and separates those that overlap.
    pub fn solve(&mut self, bodies: &mut [Body], step: &SolverContext) {
        let (h, softness) = (step.h, Softness::new(step.h));
        dispatch!(step.simd, simd => for packet in &mut self.packets {
            packet.solve(simd, bodies, softness, h, Solve::All);
            let active = packet.active(simd);
            packet.touched |= active;
            for lane in 0..LANES {
                for side in &packet.bodies {
                    bodies[side[lane] as usize].is_constrained |= active >> lane & 1 == 1;
                }
            }
        });
    }

    /// Solves the active contacts again with no bias, so that correcting an overlap adds no energy.
    pub fn relax(&mut self, bodies: &mut [Body], step: &SolverContext) {
        let h = step.h;
        dispatch!(step.simd, simd => for packet in &mut self.packets {
            if packet.active(simd) != 0 {
                packet.solve(simd, bodies, Softness::RIGID, h, Solve::Active);
            }
        });
    }

    pub fn validate(&self, body_count: usize) {
        for packet in &self.packets {
            let bodies = packet.bodies.as_flattened();
            for (index, &body) in bodies.iter().enumerate() {
                assert!((body as usize) < body_count, "a contact joins bodies that exist");
                let is_repeated = body != self.dummy_body && bodies[..index].contains(&body);
                assert!(!is_repeated, "the contacts of a packet share no body");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy_math::Vec3;

    use super::*;

    fn contact(a: u32, b: u32) -> Contact {
        Contact { normal: Vec3::X, a, b, base_separation: 0.0, effective_mass: 1.0, friction: 0.0 }
    }

    #[test]
    fn a_complete_graph_keeps_every_impulse_in_packets_that_share_no_body() {
        // Each of 40 bodies has 39 contacts, which is more than there are colours.
        let mut graph = ContactGraph::default();
        graph.clear(40);
        let mut added = Vec::new();
        for a in 0..40 {
            for b in 0..a {
                let impulse = Impulse { normal: (40 * a + b) as f32, tangent: Vec3::ZERO };
                added.push((graph.add(&contact(a, b), impulse, [1.0; 2]), impulse.normal));
            }
        }
        assert!(graph.overflow_count > 0);
        graph.validate(41);
        for (id, normal) in added {
            assert_eq!(graph.impulse(id).normal, normal);
        }
    }

    #[test]
    #[should_panic(expected = "share no body")]
    fn validation_finds_a_body_twice_in_a_packet() {
        let mut graph = ContactGraph::default();
        graph.clear(3);
        graph.add(&contact(0, 1), Impulse::default(), [1.0; 2]);
        graph.packets[0].set(1, &contact(1, 2), Impulse::default(), [1.0; 2]);
        graph.validate(4);
    }
}
