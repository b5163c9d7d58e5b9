//! Moves a cloth's particles, edges and faces out of one collider.

use bevy_math::Vec3A;

use super::{
    candidate::Candidate,
    friction::contact_correction,
    gaps::{GapContact, Recovery},
    set::ClothContext,
    spot::ContactAnchor,
    wedges::{Wall, Wedge},
};
use crate::{
    collision::{Collider, Extent, Frame, Primitive},
    dynamics::{
        cloth::{particles::ClothParticles, topology::batches::WIDTH},
        solver::context::Substep,
    },
    simd::*,
};

/// The part of the cloth's radius by which an edge or a face may stay inside a collider.
const GAP_SLOP: f32 = 0.5;
/// The part by which one may be pushed out in a substep. More could throw the cloth, or take a corner through a floor.
const MAX_GAP_PUSH: f32 = 0.1;
/// A particle touches a piece if it ends a substep within this part of it.
const TOUCHING: f32 = 0.25;

/// [`WIDTH`] slots, some of which may touch a convex primitive in this step. They are solved together, at
/// any vector width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SlotRun {
    pub collider: u32,
    pub first_slot: u32,
    /// A bit for each slot that the collider gives way to.
    pub squeezed: u16,
}

/// How far inside a collider a point would end a substep. Each part counts only if it is positive.
struct Penetration<V: VectorMath> {
    /// The part that its motion has added. Undoing that stops it.
    depth: V::Number,
    /// What is left of the part that it started with. It is moved out of that without gaining any speed.
    overlap: V::Number,
}

impl<V: VectorMath> Penetration<V> {
    /// `separation` is that at the start of the substep, and `motion` is relative to the collider.
    #[inline(always)]
    fn new(separation: V::Number, normal: V, motion: V) -> Self {
        let depth = -V::at_least(separation, 0.0) - motion.dot(normal);
        Self { depth, overlap: V::at_most(depth, 0.0) - separation }
    }
}

/// A point of the cloth that is near a collider during one substep.
struct Point {
    start: Vec3A,
    motion: Vec3A,
    /// How it stood to the collider at the start.
    separation: f32,
    normal: Vec3A,
}

/// A collider during one substep, as a cloth meets it.
pub(super) struct Contact<'a> {
    collider: &'a Collider,
    before: Frame,
    after: Frame,
    /// How far it goes. The difference of the frames would be less precise.
    slide: Vec3A,
    is_still: bool,
    radius: f32,
    /// The half sizes of a container that is thinner than the cloth, as a 2D effect's may be.
    room: Option<Vec3A>,
    friction: f32,
}

impl<'a> Contact<'a> {
    pub fn new(
        collider: &'a Collider,
        origin: Vec3A,
        cloth: &ClothContext,
        substep: Substep,
    ) -> Self {
        let [before, after] = substep.interval().map(|t| collider.frame_from(origin, t));
        let slide = collider.path() / substep.count as f32;
        let radius = cloth.contact_radius();
        let room = match collider.shape.extent(collider.scale()) {
            Extent::Outside(half) if half.min_element() < radius => Some(half),
            _ => None,
        };
        Self {
            collider,
            before,
            after,
            slide,
            is_still: collider.is_still(),
            radius,
            room,
            friction: cloth.model.settings.friction,
        }
    }

    /// Solves the candidates of one slot. Two of the pieces may make a wedge, as a level's triangles do in a gutter.
    #[inline]
    pub fn solve_candidates(
        &self,
        particles: &mut ClothParticles,
        candidates: &[Candidate],
        walls: &mut Vec<Wall>,
    ) {
        walls.clear();
        for &Candidate { piece, slot, clearance, .. } in candidates {
            match piece {
                Some(_) if self.stays_clear(particles, slot, clearance) => {}
                Some(piece) => self.solve_among(particles, piece, slot, walls),
                None => self.solve_along_path(particles, slot, walls),
            }
        }
    }

    /// Whether a particle has moved too little to touch a still piece that was `clearance` from it at the start of the step.
    #[inline]
    fn stays_clear(&self, particles: &ClothParticles, slot: u32, clearance: f32) -> bool {
        let room = clearance - (1.0 + TOUCHING) * self.radius;
        self.is_still
            && room > 0.0
            && particles.previous_delta(slot).length() + particles.motion(slot).length() < room
    }

    /// Solves one piece, by itself and with the `walls` that the particle has touched so far.
    #[inline]
    fn solve_among(
        &self,
        particles: &mut ClothParticles,
        piece: u32,
        slot: u32,
        walls: &mut Vec<Wall>,
    ) {
        let wall = self.solve(particles, piece, slot);
        let motion = particles.motion(slot);
        if self.is_still && wall.separation + motion.dot(wall.normal) < TOUCHING * self.radius {
            if let Some(wedge) = walls.iter().find_map(|&other| Wedge::new(slot, [other, wall])) {
                wedge.solve(particles, motion);
            }
            walls.push(wall);
        }
    }

    /// Keeps a particle in front of the plane that faced it at the start of the substep, so it
    /// cannot cross a collider, however thin that is.
    #[inline]
    fn solve(&self, particles: &mut ClothParticles, piece: u32, slot: u32) -> Wall {
        let start = particles.previous_position(slot);
        let (distance, normal) = self.collider.distance(&self.before, piece, start);
        // Between walls that are too close for it, a particle keeps to the middle.
        let radius = self.room.map_or(self.radius, |half| {
            let across = |axis: usize| self.before.direction(Vec3A::AXES[axis]).dot(normal).abs();
            self.radius.min(half[Vec3A::new(across(0), across(1), across(2)).max_position()])
        });
        let (motion, separation) = (particles.motion(slot), distance - radius);
        let point = Point { start, motion, separation, normal };
        self.separate(particles, [(slot, 1.0)], &point);
        Wall { normal, separation }
    }

    /// Does the same for whole runs of slots, against a convex primitive.
    #[inline(always)]
    pub fn solve_runs<S: Simd>(
        &self,
        simd: S,
        particles: &mut ClothParticles,
        primitive: Primitive,
        runs: &[SlotRun],
    ) {
        let (before, after) = (self.before.to_world(), self.after.to_world());
        let (to_local, turn) = (before.matrix3.transpose(), after.matrix3 - before.matrix3);
        let (origin, slide) = (before.translation, self.slide);
        let count = width(simd);
        for run in runs {
            for start in (run.first_slot as usize..).step_by(count).take(WIDTH / count) {
                let lanes = Lanes { simd, start, count };
                let from = particles.load_previous_positions(lanes);
                let local = from.plus((-origin).into()).mapped(&to_local);
                let (distance, outward) = primitive.distances(simd, local);
                let (separation, normal) =
                    (distance - self.radius, outward.mapped(&before.matrix3));
                let motion = particles.load_motions(lanes) - local.mapped(&turn).plus(slide.into());
                let Penetration { depth, overlap } = Penetration::new(separation, normal, motion);

                let mut is_free = lanes.load(&particles.inverse_masses).simd_gt(0.0);
                if run.squeezed != 0 {
                    let bits = u64::from(!run.squeezed >> (start % WIDTH));
                    is_free &= Mask::<S>::from_bitmask(simd, bits);
                }
                let has_normal = outward.dot(outward).simd_gt(0.5);
                let touches = is_free & has_normal & depth.simd_gt(0.0);
                if lanes.bits(touches) != 0 {
                    let correction = contact_correction(normal, depth, motion, self.friction);
                    particles.correct_lanes(lanes, correction.masked(touches));
                }
                let overlaps = is_free & has_normal & overlap.simd_gt(0.0);
                if lanes.bits(overlaps) != 0 {
                    particles.displace_lanes(lanes, (normal * overlap).masked(overlaps));
                }
                for lane in bits_of(lanes.bits(is_free & !has_normal)) {
                    self.solve(particles, 0, (lanes.start + lane) as u32);
                }
            }
        }
    }

    /// Likewise for the point of an edge or a face that was nearest the piece.
    pub fn solve_gap(
        &self,
        particles: &mut ClothParticles,
        GapContact { gap, clearance, anchor, recovery }: &mut GapContact,
    ) {
        if anchor.is_none()
            && gap.slots().iter().all(|&slot| self.stays_clear(particles, slot, *clearance))
        {
            return;
        }
        let drift = anchor.take().map_or(Vec3A::ZERO, |anchor| {
            anchor.spot.interpolate(|slot| particles.previous_delta(slot)) - anchor.delta
        });
        let query = |point| self.collider.distance(&self.before, gap.piece, point);
        let start_of = |slot| particles.previous_position(slot);
        let Some(spot) = gap.spot(start_of, query) else { return };
        let separation = spot.distance - self.radius;
        // A positive separation has the drift along the normal in it already.
        let drift =
            if separation > 0.0 { drift.reject_from_normalized(spot.normal) } else { drift };
        // It is stopped at the full radius, but pushed out only to part of it. The push is no true
        // work, and would keep a cloth at rest moving.
        let push = match recovery {
            Recovery::PushOut => {
                (-separation - GAP_SLOP * self.radius).clamp(0.0, MAX_GAP_PUSH * self.radius)
            }
            Recovery::Hold => 0.0,
        };
        let point = Point {
            start: spot.interpolate(start_of),
            motion: spot.interpolate(|slot| particles.motion(slot)) + drift,
            separation: separation.max(-push),
            normal: spot.normal,
        };
        if self.separate(particles, spot.shares(particles), &point) {
            let delta = spot.interpolate(|slot| particles.delta(slot));
            *anchor = Some(ContactAnchor { spot, delta });
        }
    }

    /// Stops a point at the collider, and returns whether it pressed on it. Each of some slots takes its share.
    #[inline]
    fn separate<const N: usize>(
        &self,
        particles: &mut ClothParticles,
        shares: [(u32, f32); N],
        &Point { start, motion, separation, normal }: &Point,
    ) -> bool {
        let motion = motion - self.slide - self.before.swing(&self.after, start);
        let Penetration { depth, overlap } = Penetration::new(separation, normal, motion);
        if depth > 0.0 {
            let correction = contact_correction(normal, depth, motion, self.friction);
            shares
                .into_iter()
                .for_each(|(slot, share)| particles.correct(slot, correction * share));
        }
        if overlap > 0.0 {
            shares
                .into_iter()
                .for_each(|(slot, share)| particles.displace(slot, normal * (overlap * share)));
        }
        depth > 0.0
    }

    /// Solves a particle against each piece near its path. One piece can turn it toward another,
    /// so it looks as far to the side as it moves.
    fn solve_along_path(&self, particles: &mut ClothParticles, slot: u32, walls: &mut Vec<Wall>) {
        let from = self.before.local(particles.previous_position(slot));
        let reach = 2.0 * self.radius + from.distance(self.after.local(particles.position(slot)));
        self.collider.shape.pieces(
            self.collider.scale(),
            from - reach,
            from + reach,
            &mut |piece| self.solve_among(particles, piece, slot, walls),
        );
    }
}
