//! The constraint graph, which colours contacts so that those in one SIMD packet share no body.

use super::{
    constraint::{Contact, Impulse},
    packet::{Packet, Softness, Solve},
};
use crate::{
    dynamics::solver::{bodies::Body, buffers::clear_for, context::SolverContext},
    simd::{Simd, dispatch, eight::LANES},
};

const COLORS: usize = u32::BITS as usize;
/// Marks the id of a contact in the overflow.
const OVERFLOW_BIT: u32 = 1 << 31;

/// Where a contact is stored: its packet's index times [`LANES`], plus its lane, or else its index in
/// the overflow with [`OVERFLOW_BIT`].
#[derive(Debug, Clone, Copy)]
pub(super) struct ContactId(u32);

enum Place {
    Lane(usize, usize),
    Overflow(usize),
}

impl ContactId {
    #[inline(always)]
    fn place(self) -> Place {
        if self.0 & OVERFLOW_BIT == 0 {
            Place::Lane(self.0 as usize / LANES, self.0 as usize % LANES)
        } else {
            Place::Overflow((self.0 & !OVERFLOW_BIT) as usize)
        }
    }
}

/// A contact whose bodies have used every colour, as a large ball among small ones does. It is
/// solved alone, in one lane of a packet.
#[derive(Debug, Clone, Copy)]
struct Overflow {
    contact: Contact,
    impulse: Impulse,
    inverse_masses: [f32; 2],
    has_touched: bool,
}

/// A step's contacts, in packets that are ready to solve.
#[derive(Debug, Default)]
pub(super) struct ContactGraph {
    packets: Vec<Packet>,
    overflow: Vec<Overflow>,
    /// For each body before the dummy, a bit for each colour that its contacts have.
    used_colors: Vec<u32>,
    /// For each colour, the id of its next contact. A multiple of [`LANES`] calls for a new packet.
    next_ids: [u32; COLORS],
    /// The body that never moves. Unused lanes and still colliders share it.
    dummy_body: u32,
}

impl ContactGraph {
    /// Removes every contact, and makes room for `count`. A body after `dummy_body` may have only one.
    pub fn clear(&mut self, dummy_body: u32, count: usize) {
        clear_for(&mut self.packets, count / LANES + count.min(COLORS));
        self.overflow.clear();
        clear_for(&mut self.used_colors, dummy_body as usize);
        self.used_colors.resize(dummy_body as usize, 0);
        self.next_ids = [0; COLORS];
        self.dummy_body = dummy_body;
    }

    /// Adds a contact, with the impulse to warm-start it with. Returns `None` if it has no free colour
    /// and the overflow is full.
    #[inline]
    pub fn add(
        &mut self,
        contact: &Contact,
        impulse: Impulse,
        inverse_masses: [f32; 2],
    ) -> Option<ContactId> {
        let used = |body: u32| self.used_colors.get(body as usize).copied().unwrap_or(0);
        let color = (used(contact.a) | used(contact.b)).trailing_ones() as usize;
        if color == COLORS {
            let contact = *contact;
            return self.add_overflow(Overflow {
                contact,
                impulse,
                inverse_masses,
                has_touched: false,
            });
        }
        for body in [contact.a, contact.b] {
            if let Some(used) = self.used_colors.get_mut(body as usize) {
                *used |= 1 << color;
            }
        }
        let next_id = &mut self.next_ids[color];
        if next_id.is_multiple_of(LANES as u32) {
            *next_id = (self.packets.len() * LANES) as u32;
            self.packets.push(Packet::empty(self.dummy_body));
        }
        let id = *next_id as usize;
        *next_id += 1;
        self.packets[id / LANES].set(id % LANES, contact, impulse, inverse_masses);
        Some(ContactId(id as u32))
    }

    /// Each small ball may touch a large one. Only a heap at one point needs more room than that, and
    /// its contacts between balls wait until it has opened. Those with colliders never wait.
    #[cold]
    fn add_overflow(&mut self, overflow: Overflow) -> Option<ContactId> {
        let (count, room) = (self.overflow.len(), 3 * self.used_colors.len() / 2);
        if count >= room && overflow.contact.b < self.dummy_body {
            return None;
        }
        if count == self.overflow.capacity() {
            self.overflow.reserve_exact(1 + room / 4);
        }
        self.overflow.push(overflow);
        Some(ContactId(OVERFLOW_BIT | count as u32))
    }

    #[inline]
    pub fn contact(&self, id: ContactId) -> Contact {
        match id.place() {
            Place::Lane(packet, lane) => self.packets[packet].contact(lane),
            Place::Overflow(index) => self.overflow[index].contact,
        }
    }

    #[inline]
    pub fn impulse(&self, id: ContactId) -> Impulse {
        match id.place() {
            Place::Lane(packet, lane) => self.packets[packet].impulse(lane),
            Place::Overflow(index) => self.overflow[index].impulse,
        }
    }

    /// Whether a contact has applied an impulse or bounced at any time in this step.
    pub fn has_touched(&self, id: ContactId) -> bool {
        match id.place() {
            Place::Lane(packet, lane) => self.packets[packet].touched >> lane & 1 == 1,
            Place::Overflow(index) => self.overflow[index].has_touched,
        }
    }

    /// Records that a contact has bounced, which leaves it no impulse to warm-start with.
    pub fn mark_bounced(&mut self, id: ContactId) {
        match id.place() {
            Place::Lane(packet, lane) => {
                self.packets[packet].set_impulse(lane, Impulse::default());
                self.packets[packet].touched |= 1 << lane;
            }
            Place::Overflow(index) => {
                self.overflow[index].impulse = Impulse::default();
                self.overflow[index].has_touched = true;
            }
        }
    }

    /// Calls `each` with every packet, and then with a packet for each contact of the overflow.
    #[inline(always)]
    fn for_each_packet(&mut self, mut each: impl FnMut(&mut Packet)) {
        for packet in &mut self.packets {
            each(packet);
        }
        let mut packet = Packet::empty(self.dummy_body);
        for overflow in &mut self.overflow {
            packet.set(0, &overflow.contact, overflow.impulse, overflow.inverse_masses);
            packet.touched = 0;
            each(&mut packet);
            overflow.impulse = packet.impulse(0);
            overflow.has_touched |= packet.touched != 0;
        }
    }

    pub fn warm_start(&mut self, bodies: &mut [Body], step: &SolverContext) {
        dispatch!(step.simd, simd => self.for_each_packet(
            #[inline(always)]
            |packet| packet.warm_start(simd, bodies),
        ));
    }

    /// Stops bodies from closing, and separates those that overlap.
    pub fn solve(&mut self, bodies: &mut [Body], step: &SolverContext) {
        let (h, softness) = (step.h, Softness::new(step.h));
        dispatch!(step.simd, simd => self.for_each_packet(
            #[inline(always)]
            |packet| {
                packet.solve(simd, bodies, softness, h, Solve::All);
                mark_active(simd, packet, bodies);
            },
        ));
    }

    /// Solves the active contacts again with no bias, so that correcting an overlap adds no energy.
    pub fn relax(&mut self, bodies: &mut [Body], step: &SolverContext) {
        let h = step.h;
        dispatch!(step.simd, simd => self.for_each_packet(
            #[inline(always)]
            |packet| if packet.active(simd) != 0 {
                packet.solve(simd, bodies, Softness::RIGID, h, Solve::Active);
            },
        ));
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

/// Notes which contacts of a packet have an impulse, and that their bodies are constrained.
#[inline(always)]
fn mark_active<S: Simd>(simd: S, packet: &mut Packet, bodies: &mut [Body]) {
    let active = packet.active(simd);
    packet.touched |= active;
    for lane in 0..LANES {
        for side in &packet.bodies {
            bodies[side[lane] as usize].is_constrained |= active >> lane & 1 == 1;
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
        graph.clear(1000, 0);
        let mut added = Vec::new();
        for a in 0..40 {
            for b in 0..a {
                let impulse = Impulse { normal: (40 * a + b) as f32, tangent: Vec3::ZERO };
                added.push((graph.add(&contact(a, b), impulse, [1.0; 2]).unwrap(), impulse.normal));
            }
        }
        assert!(!graph.overflow.is_empty());
        graph.validate(1001);
        for (id, normal) in added {
            assert_eq!(graph.impulse(id).normal, normal);
        }
    }

    #[test]
    #[should_panic(expected = "share no body")]
    fn validation_finds_a_body_twice_in_a_packet() {
        let mut graph = ContactGraph::default();
        graph.clear(3, 0);
        graph.add(&contact(0, 1), Impulse::default(), [1.0; 2]);
        graph.packets[0].set(1, &contact(1, 2), Impulse::default(), [1.0; 2]);
        graph.validate(4);
    }
}
