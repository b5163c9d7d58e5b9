//! Solves contacts, one substep at a time, in packets of eight that share no body.

use std::f32::consts::TAU;

use bevy_math::Vec3;
use fearless_simd::f32x8;

use super::{Body, contacts::Contact};
use crate::simd::{eight::*, *};

/// A contact is a spring with this natural frequency, as a fraction of the substep rate. Stiffer
/// is unstable.
const FREQUENCY: f32 = 0.25;
/// Its damping ratio. Far above 1, an overlap closes gently and nothing rings.
const DAMPING: f32 = 5.0;

/// Contacts of one colour share no body. The last is for a body that has used all the others.
const COLORS: usize = 33;

/// How an overlap is corrected: the coefficients of Catto's soft constraint.
#[derive(Clone, Copy)]
struct Softness {
    /// The speed of parting for each unit of overlap.
    rate: f32,
    /// How much of the full impulse is applied. The rest of the old one is forgotten.
    firmness: f32,
}

/// The impulses of a contact on its second body, in the last substep.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Impulse {
    pub push: f32,
    /// The friction.
    pub grip: Vec3,
}

/// Counts the lanes of all the packets.
#[derive(Debug, Clone, Copy)]
pub(super) struct Place(u32);

impl Place {
    fn split(self) -> (usize, usize) {
        (self.0 as usize / LANES, self.0 as usize % LANES)
    }
}

/// Eight of [`Contact`] and [`Impulse`]. A spare lane has no mass, and joins the spare body to itself.
#[derive(Debug, Clone, Default)]
#[repr(align(32))]
struct Packet {
    ends: [[u32; LANES]; 2],
    inverse_masses: [Stored; 2],
    normal: [Stored; 3],
    grip: [Stored; 3],
    push: Stored,
    gap: Stored,
    mass: Stored,
    friction: Stored,
    /// A bit for each that has pushed at all in this step.
    touched: u8,
}

/// A step's contacts, ready to solve.
#[derive(Debug, Default)]
pub(super) struct Impulses {
    packets: Vec<Packet>,
    /// For each ball, a bit for each colour that its contacts have.
    colors: Vec<u32>,
    /// For each colour, the place of its next contact. One at a packet's start needs a new packet.
    open: Vec<u32>,
    spare: u32,
    /// How many contacts have found no colour, and taken a packet each.
    uncolored: usize,
}

impl Impulses {
    /// `spare` is a body that nothing else uses. Those before it may have several contacts.
    pub fn clear(&mut self, spare: u32) {
        self.packets.clear();
        self.colors.clear();
        self.colors.resize(spare as usize, 0);
        self.open.clear();
        self.open.resize(COLORS, 0);
        (self.spare, self.uncolored) = (spare, 0);
    }

    #[inline]
    fn color_for(&self, contact: &Contact) -> u32 {
        let [a, b] = [contact.a, contact.b].map(|end| self.colors.get(end as usize).copied());
        (a.unwrap_or(0) | b.unwrap_or(0)).trailing_ones()
    }

    /// A large ball may need more than the colours allow. In a heap at one place every ball would,
    /// and the rest of its contacts must wait until it has opened.
    #[inline]
    pub fn has_room_for(&self, contact: &Contact) -> bool {
        self.uncolored < 4096 + self.colors.len() / 2
            || (self.color_for(contact) as usize) < COLORS - 1
    }

    #[inline]
    pub fn add(&mut self, contact: &Contact, impulse: Impulse, inverse_masses: [f32; 2]) -> Place {
        let ends = [contact.a, contact.b];
        let color = self.color_for(contact);
        self.uncolored += usize::from(color as usize == COLORS - 1);
        for end in ends {
            if let Some(colors) = self.colors.get_mut(end as usize) {
                *colors |= 1u32.unbounded_shl(color);
            }
        }
        let open = &mut self.open[color as usize];
        if open.is_multiple_of(LANES as u32) || color as usize == COLORS - 1 {
            *open = (self.packets.len() * LANES) as u32;
            self.packets.push(Packet { ends: [[self.spare; LANES]; 2], ..Packet::default() });
        }
        let place = Place(std::mem::replace(open, *open + 1));
        let (packet, lane) = place.split();
        let packet = &mut self.packets[packet];
        for end in 0..2 {
            (packet.ends[end][lane], packet.inverse_masses[end][lane]) =
                (ends[end], inverse_masses[end]);
        }
        for axis in 0..3 {
            (packet.normal[axis][lane], packet.grip[axis][lane]) =
                (contact.normal[axis], impulse.grip[axis]);
        }
        (packet.push[lane], packet.gap[lane]) = (impulse.push, contact.gap);
        (packet.mass[lane], packet.friction[lane]) = (contact.mass, contact.friction);
        place
    }

    #[inline]
    pub fn at(&self, place: Place) -> Impulse {
        let (packet, lane) = place.split();
        let Packet { push, grip: [x, y, z], .. } = &self.packets[packet];
        Impulse { push: push[lane], grip: Vec3::new(x[lane], y[lane], z[lane]) }
    }

    pub fn has_touched(&self, place: Place) -> bool {
        let (packet, lane) = place.split();
        self.packets[packet].touched >> lane & 1 == 1
    }

    /// Forgets a contact's impulses, and counts it as touched.
    pub fn replace_with_bounce(&mut self, place: Place) {
        let (packet, lane) = place.split();
        let Packet { push, grip: [x, y, z], touched, .. } = &mut self.packets[packet];
        [push[lane], x[lane], y[lane], z[lane]] = [0.0; 4];
        *touched |= 1 << lane;
    }

    pub fn warm_start(&self, bodies: &mut [Body], level: SimdLevel) {
        dispatch!(level.get(), simd => for packet in &self.packets {
            let push: f32x8<_> = packet.push.simd_into(simd);
            let impulse = Vec3x8::load(simd, &packet.normal) * push + Vec3x8::load(simd, &packet.grip);
            let velocities = packet.velocities(simd, bodies);
            packet.apply(simd, bodies, velocities, impulse);
        });
    }

    /// Stops bodies from closing, and parts those that overlap.
    pub fn push_apart(&mut self, bodies: &mut [Body], h: f32, level: SimdLevel) {
        let turn = TAU * FREQUENCY;
        let stiffness = turn * (2.0 * DAMPING + turn);
        let softness = Softness {
            rate: turn / (2.0 * DAMPING + turn) / h,
            firmness: stiffness / (1.0 + stiffness),
        };
        dispatch!(level.get(), simd => for packet in &mut self.packets {
            packet.solve(simd, bodies, softness, h, false);
            let pushing = packet.pushing(simd);
            packet.touched |= pushing;
            for lane in 0..LANES {
                for end in &packet.ends {
                    bodies[end[lane] as usize].held |= pushing >> lane & 1 == 1;
                }
            }
        });
    }

    /// Takes back the speed that parting gave, so that an overlap adds no energy.
    pub fn relax(&mut self, bodies: &mut [Body], h: f32, level: SimdLevel) {
        dispatch!(level.get(), simd => for packet in &mut self.packets {
            if packet.pushing(simd) != 0 {
                packet.solve(simd, bodies, Softness { rate: 0.0, firmness: 1.0 }, h, true);
            }
        });
    }
}

impl Packet {
    #[inline(always)]
    fn pushing<S: Simd>(&self, simd: S) -> u8 {
        f32x8::simd_from(simd, self.push).simd_gt(0.0).to_bitmask() as u8
    }

    #[inline(always)]
    fn velocities<S: Simd>(&self, simd: S, bodies: &[Body]) -> [Vec3x8<S>; 2] {
        let [a, b] = &self.ends;
        [
            Vec3x8::gather(simd, |lane| bodies[a[lane] as usize].velocity),
            Vec3x8::gather(simd, |lane| bodies[b[lane] as usize].velocity),
        ]
    }

    /// Gives `impulse` to the second bodies, and its opposite to the first.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        bodies: &mut [Body],
        [a, b]: [Vec3x8<S>; 2],
        impulse: Vec3x8<S>,
    ) {
        let a = (a - impulse * self.inverse_masses[0].simd_into(simd)).vectors();
        let b = (b + impulse * self.inverse_masses[1].simd_into(simd)).vectors();
        for lane in 0..LANES {
            bodies[self.ends[0][lane] as usize].velocity = a[lane];
            bodies[self.ends[1][lane] as usize].velocity = b[lane];
        }
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut [Body],
        softness: Softness,
        h: f32,
        only_pushing: bool,
    ) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (normal, old_grip) = (Vec3x8::load(simd, &self.normal), Vec3x8::load(simd, &self.grip));
        let (old_push, mass) =
            (f32x8::simd_from(simd, self.push), f32x8::simd_from(simd, self.mass));
        let [a, b] = &self.ends;
        let moved = Vec3x8::gather(simd, |lane| {
            bodies[b[lane] as usize].moved - bodies[a[lane] as usize].moved
        });
        let gap = f32x8::simd_from(simd, self.gap) + moved.dot(normal);
        let velocities = self.velocities(simd, bodies);
        let velocity = velocities[1] - velocities[0];
        let parting = velocity.dot(normal);

        // While apart, the two may close exactly their gap in this substep.
        let is_apart = gap.simd_gt(0.0);
        let rate = is_apart.select(one / h, one * softness.rate);
        let firmness = is_apart.select(one, one * softness.firmness);
        let mut push = max(firmness * (old_push - mass * (parting + gap * rate)), zero);
        if only_pushing {
            push = old_push.simd_gt(0.0).select(push, zero);
        }
        let wanted = old_grip - (velocity - normal * parting) * mass;
        let allowed = f32x8::simd_from(simd, self.friction) * push;
        let grip = wanted * min(allowed / (wanted.dot(wanted).sqrt() + 1e-30), one);

        self.apply(simd, bodies, velocities, normal * (push - old_push) + (grip - old_grip));
        (self.push, self.grip) = (push.to_array(), grip.stored());
    }
}
