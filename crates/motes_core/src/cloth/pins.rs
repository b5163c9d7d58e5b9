//! Pins, which carry particles with an anchor, and tethers, which keep the rest near a pin.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use bevy_math::Vec3;

use super::{Sheet, motion::State, weave::Weave};
use crate::{Particles, Pose, effect::Cloth};

#[derive(Debug, Clone)]
struct Pinned {
    slot: u32,
    /// An index into the cloth's pins.
    pin: usize,
    /// Where it is held, in its mount's frame. It is `None` until its first step.
    place: Option<Vec3>,
}

/// How a pin is fixed to its anchor.
#[derive(Debug, Clone, Copy)]
struct Mount {
    /// As it was in the last step.
    anchor: Anchor,
    /// The cloth's frame, in the anchor's.
    offset: Pose,
}

/// Where a pin's anchor is.
#[derive(Debug, Clone, Copy)]
pub struct Anchor {
    /// Identifies the anchor.
    pub id: u64,
    /// At the start of the step.
    pub from: Pose,
    /// At the end of the step.
    pub to: Pose,
    /// At the end of the frame.
    pub now: Pose,
}

#[derive(Debug, Default)]
pub(super) struct Pins {
    pinned: Vec<Pinned>,
    /// For each of the cloth's pins, once it has taken a step.
    mounts: Vec<Option<Mount>>,
    /// Whether the cloth has been laid out again since the last step.
    relaid: bool,
    /// The slots that are held in this step, and where each must be at its end.
    pub targets: Vec<(u32, Vec3)>,
    /// A slot, its nearest pinned slot, and the distance between them along the cloth.
    tethers: Vec<(u32, u32, f32)>,
    pub stale_tethers: bool,
}

impl Pins {
    /// A particle that stays in the same pin keeps its place in it. A later pin wins.
    pub fn select(&mut self, cloth: &Cloth, weave: &Weave) {
        let old: HashMap<_, _> =
            self.pinned.drain(..).map(|old| ((old.slot, old.pin), old.place)).collect();
        let places = cloth.shape.vertices();
        for (pin, settings) in cloth.pins.iter().enumerate().rev() {
            let vertices = settings.on.select(&cloth.shape, &places).into_iter();
            for slot in vertices.filter_map(|vertex| Some(weave.vertices[vertex]?.slot)) {
                self.pinned.push(Pinned {
                    slot,
                    pin,
                    place: old.get(&(slot, pin)).copied().flatten(),
                });
            }
        }
        self.pinned.sort_by_key(|pinned| pinned.slot);
        self.pinned.dedup_by_key(|pinned| pinned.slot);
        self.mounts.resize(cloth.pins.len(), None);
        self.stale_tethers = true;
    }

    /// Forgets where particles were caught, but not how the cloth sits on its anchors.
    pub fn start_again(&mut self) {
        self.pinned.clear();
        self.relaid = true;
    }

    /// Takes each pin's anchor for this step. If one has jumped, the whole cloth goes with it.
    fn follow(&mut self, pool: &mut Particles, own: &Anchor, anchor: impl Fn(usize) -> Anchor) {
        let mut jump = None;
        for (pin, mount) in self.mounts.iter_mut().enumerate() {
            let anchor = anchor(pin);
            let offset = match *mount {
                Some(last) if !self.relaid && last.anchor.id != anchor.id => {
                    // It changes hands where it is.
                    last.anchor.to.then(&last.offset).relative_to(&anchor.from)
                }
                Some(last) if !self.relaid => {
                    if last.anchor.to != anchor.from {
                        jump.get_or_insert((last.anchor.to, anchor.from));
                    }
                    last.offset
                }
                _ if anchor.id == own.id => Pose::IDENTITY,
                Some(last) if last.anchor.id == anchor.id => {
                    if own.now.relative_to(&anchor.now) != last.offset {
                        jump.get_or_insert((own.now, anchor.from.then(&last.offset)));
                    }
                    last.offset
                }
                _ => own.now.relative_to(&anchor.now),
            };
            *mount = Some(Mount { anchor, offset });
        }
        self.relaid = false;
        if let Some((from, to)) = jump {
            teleport(pool, &from, &to);
        }
    }

    /// Long range attachments, after Kim, Chentanez and Müller.
    pub fn pull_tethers(&self, state: &mut State, slack: f32) {
        for &(slot, pin, length) in self.tethers.iter().filter(|_| slack.is_finite()) {
            let offset = state.position(slot) - state.position(pin);
            let (distance, limit) = (offset.length(), length * slack);
            if distance > limit && state.inverse_mass[slot as usize] > 0.0 {
                state.shift(slot, offset * (limit / distance - 1.0));
            }
        }
    }
}

impl Sheet {
    /// Sets where the pins go in this step. `own` is the cloth's entity, `anchor` finds each pin's
    /// anchor, and `grab` holds one more particle at a point.
    pub fn aim_pins(
        &mut self,
        pool: &mut Particles,
        own: &Anchor,
        anchor: impl Fn(usize) -> Anchor,
        grab: Option<(u32, Vec3)>,
    ) {
        let Self { pins, weave, settings, .. } = self;
        pins.follow(pool, own, anchor);
        pins.targets.clear();
        for pinned in &mut pins.pinned {
            let Some(Mount { anchor, offset }) = pins.mounts[pinned.pin] else { continue };
            let place = *pinned.place.get_or_insert_with(|| {
                let at = pool.columns().position_of(weave.particles[pinned.slot as usize] as usize);
                match settings.pins[pinned.pin].in_place {
                    true => anchor.from.then(&offset).to_local().transform_point3(at),
                    false => weave.rest[pinned.slot as usize],
                }
            });
            pins.targets.push((pinned.slot, anchor.to.point(offset.point(place))));
        }
        if let Some((particle, target)) = grab.filter(|(_, target)| target.is_finite())
            && let Some(slot) = weave.particles.iter().position(|&own| own == particle)
            && pins.targets.iter().all(|pinned| pinned.0 != slot as u32)
        {
            pins.targets.push((
                slot as u32,
                pool.columns().position_of(particle as usize).lerp(target, 0.3),
            ));
        }
        if settings.tether.is_finite() && std::mem::take(&mut pins.stale_tethers) {
            self.pins.tethers = self.find_tethers();
        }
    }

    /// Dijkstra's search from all the pins at once, along the springs that are whole.
    fn find_tethers(&self) -> Vec<(u32, u32, f32)> {
        let mut joined = vec![Vec::new(); self.weave.rest.len()];
        for (index, thread) in
            self.weave.threads.iter().enumerate().filter(|(index, _)| !self.torn[*index])
        {
            let ([a, b], length) = (thread.ends, self.springs.rest_length(index));
            joined[a as usize].push((b, length));
            joined[b as usize].push((a, length));
        }
        // The bits of a positive float sort as it does.
        let mut queue: BinaryHeap<_> =
            self.pins.pinned.iter().map(|pin| Reverse((0, pin.slot, pin.slot))).collect();
        let (mut tethers, mut reached) = (Vec::new(), vec![false; joined.len()]);
        while let Some(Reverse((bits, slot, pin))) = queue.pop() {
            if !std::mem::replace(&mut reached[slot as usize], true) {
                let distance = f32::from_bits(bits);
                tethers.push((slot, pin, distance));
                let onward =
                    joined[slot as usize].iter().filter(|(next, _)| !reached[*next as usize]);
                queue
                    .extend(onward.map(|&(next, length)| {
                        Reverse(((distance + length).to_bits(), next, pin))
                    }));
            }
        }
        tethers
    }

    /// Moves drawn positions, which run a step behind, up to where `now` says the anchors are. The
    /// pins go exactly there, and the rest of the cloth by their mean shift, so that it is not
    /// stretched.
    pub fn catch_up(&self, drawn: &mut [Vec3], now: impl Fn(u64) -> Option<Pose>) {
        let places = self.pins.pinned.iter().filter_map(|pinned| {
            let Mount { anchor, offset } =
                self.pins.mounts[pinned.pin].filter(|_| !self.pins.relaid)?;
            let place = now(anchor.id)?.point(offset.point(pinned.place?));
            Some((self.weave.particles[pinned.slot as usize] as usize, place))
        });
        let shifts = places.clone().map(|(particle, place)| place - drawn[particle]);
        let shift = shifts.sum::<Vec3>() / self.pins.pinned.len().max(1) as f32;
        drawn.iter_mut().for_each(|position| *position += shift);
        places.for_each(|(particle, place)| drawn[particle] = place);
    }
}

fn teleport(pool: &mut Particles, from: &Pose, to: &Pose) {
    let turn = to.rotation * from.rotation.conjugate();
    pool.before_forces.iter_mut().for_each(|velocity| *velocity = turn * *velocity);
    let mut columns = pool.columns_mut();
    for index in 0..columns.len() {
        columns.set_position(
            index,
            to.translation + turn * (columns.position_of(index) - from.translation),
        );
        columns.set_velocity(index, turn * columns.velocity_of(index));
    }
}
