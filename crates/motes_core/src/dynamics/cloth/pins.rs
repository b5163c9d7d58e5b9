//! Pins, which carry particles along with an anchor. This works out where each pinned particle must
//! go, and `constraints::pins` takes it there.

use std::sync::Arc;

use bevy_math::Vec3;

use super::{
    rescale::{Jump, is_collapsed},
    topology::{pin_selection::PinSelection, shared::Topology},
};
use crate::{effect::Pin, particles::Particles, pose::Pose};

/// A grabbed particle covers this fraction of the distance to its target in each step.
const GRAB_RATE: f32 = 0.3;

/// The poses of the entity that a pin follows.
#[derive(Debug, Clone, Copy)]
pub struct Anchor {
    /// Identifies the entity.
    pub id: u64,
    /// Its pose at the start of the step.
    pub from: Pose,
    /// Its pose at the end of the step.
    pub to: Pose,
    /// Its pose at the end of the frame.
    pub now: Pose,
}

impl Anchor {
    /// A flip to the mirror image has no way between, so it is a jump before the step.
    pub(super) fn without_flip(self) -> Self {
        if self.from.is_flip_of(&self.to) { Self { from: self.to, ..self } } else { self }
    }
}

/// `pose` as it is seen from `outer`. A 2D game's z, which may be scaled to nothing, counts as whole.
fn relative(pose: &Pose, outer: &Pose) -> Pose {
    if outer.scale.z != 0.0 {
        return pose.relative_to(outer);
    }
    let whole = |pose: &Pose| Pose { scale: pose.scale.with_z(1.0), ..*pose };
    whole(pose).relative_to(&whole(outer))
}

/// How a pin is attached to its anchor.
#[derive(Debug, Clone, Copy)]
struct Binding {
    /// The anchor, as it was in the latest step.
    anchor: Anchor,
    /// The cloth's frame, relative to the anchor.
    offset: Pose,
}

/// Where a held particle must be at the end of the step, in the world.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PinTarget {
    pub slot: u32,
    pub position: Vec3,
}

/// The state of one cloth's pins.
#[derive(Debug, Default)]
pub(crate) struct Pins {
    pub selection: Arc<PinSelection>,
    /// For each pinned particle, where it is held, in the frame of its binding's offset. It is
    /// `None` until the particle's first step.
    local_positions: Vec<Option<Vec3>>,
    /// For each pin, its binding. It is `None` until the pin's first step.
    bindings: Vec<Option<Binding>>,
    /// Whether the cloth has been laid out since the last step.
    is_new_layout: bool,
    /// The particles that are held in this step, first by pins, in the order of the selection,
    /// and then by a grab.
    pub targets: Vec<PinTarget>,
}

impl Pins {
    /// Takes a new selection. A particle that stays in the same pin is held at the same place.
    pub fn select(&mut self, selection: Arc<PinSelection>, pin_count: usize) {
        let old = &self.selection.particles;
        let kept = selection.particles.iter().map(|pinned| {
            let index = old.binary_search_by_key(&pinned.slot, |old| old.slot).ok()?;
            if old[index] == *pinned { self.local_positions[index] } else { None }
        });
        self.local_positions = kept.collect();
        self.selection = selection;
        self.bindings.resize(pin_count, None);
    }

    /// Forgets where the particles were held, but keeps the cloth's offsets from its anchors.
    pub fn restart(&mut self) {
        self.local_positions.fill(None);
        self.targets.clear();
        self.is_new_layout = true;
    }

    /// Adds `offset` to every position in the world that it keeps.
    pub fn shift_origin(&mut self, offset: Vec3) {
        for Binding { anchor, .. } in self.bindings.iter_mut().flatten() {
            for pose in [&mut anchor.from, &mut anchor.to, &mut anchor.now] {
                pose.translation += offset;
            }
        }
        for target in &mut self.targets {
            target.position += offset;
        }
    }

    /// Takes each pin's anchor for this step. `own` is the cloth's entity. If an anchor has jumped,
    /// the whole cloth moves with it.
    pub fn follow_anchors(
        &mut self,
        pool: &mut Particles,
        own: &Anchor,
        anchor_of: impl Fn(usize) -> Anchor,
    ) {
        let mut teleport = None;
        for (pin, binding) in self.bindings.iter_mut().enumerate() {
            let mut anchor = anchor_of(pin);
            // No place can be measured against an anchor that has yet to grow from nothing.
            let is_new = binding.is_none_or(|last| last.anchor.id != anchor.id);
            if is_new && [anchor.from, anchor.now].iter().any(is_collapsed) {
                anchor = *own;
            }
            let offset = match *binding {
                // The pin passes to another anchor, and stays where it is.
                Some(last) if !self.is_new_layout && last.anchor.id != anchor.id => {
                    if anchor.id == own.id && is_collapsed(&own.from) {
                        Pose::IDENTITY
                    } else {
                        relative(&last.anchor.to.then(&last.offset), &anchor.from)
                    }
                }
                // The anchor has jumped if it does not start where it ended.
                Some(last) if !self.is_new_layout => {
                    if last.anchor.to != anchor.from {
                        let [from, to] =
                            [last.anchor.to, anchor.from].map(|it| it.then(&last.offset));
                        teleport.get_or_insert(Jump::between(&from, &to));
                    }
                    last.offset
                }
                _ if anchor.id == own.id => Pose::IDENTITY,
                // The cloth was laid out at its own entity, and goes back to its place on the anchor.
                Some(last) if last.anchor.id == anchor.id => {
                    if relative(&own.now, &anchor.now) != last.offset {
                        let to = anchor.from.then(&last.offset);
                        teleport.get_or_insert(Jump::between(&own.now, &to));
                    }
                    last.offset
                }
                _ => relative(&own.now, &anchor.now),
            };
            *binding = Some(Binding { anchor, offset });
        }
        self.is_new_layout = false;
        if let Some(teleport) = teleport {
            teleport.apply(pool);
        }
    }

    /// The anchor of the first pin, and the cloth's frame relative to it.
    pub fn first_binding(&self) -> Option<(Anchor, Pose)> {
        let binding = self.bindings.first()?.filter(|_| !self.is_new_layout)?;
        Some((binding.anchor, binding.offset))
    }

    /// Lists where each pinned particle must be at the end of the step.
    pub fn set_targets(&mut self, pool: &Particles, topology: &Topology, pins: &[Pin]) {
        self.targets.clear();
        for (pinned, local) in self.selection.particles.iter().zip(&mut self.local_positions) {
            let Some(Binding { anchor, offset }) = self.bindings[pinned.pin] else { continue };
            let local = *local.get_or_insert_with(|| {
                if pins[pinned.pin].in_place {
                    let position = pool.columns().position_of(topology.pool_index(pinned.slot));
                    anchor.from.then(&offset).to_local().transform_point3(position)
                } else {
                    topology.rest_positions[pinned.slot as usize]
                }
            });
            let position = anchor.to.point(offset.point(local));
            self.targets.push(PinTarget { slot: pinned.slot, position });
        }
    }

    /// Holds one more particle in this step, and moves it toward `target`, unless it is pinned.
    pub fn grab(&mut self, pool: &Particles, topology: &Topology, particle: u32, target: Vec3) {
        let Some(&slot) = topology.slots.get(particle as usize) else { return };
        if target.is_finite() && self.targets.iter().all(|held| held.slot != slot) {
            let position = pool.columns().position_of(particle as usize).lerp(target, GRAB_RATE);
            self.targets.push(PinTarget { slot, position });
        }
    }

    /// Puts the pinned particles of `drawn` on their anchors' present poses, and moves the others by
    /// the mean of those shifts.
    pub fn catch_up(
        &self,
        drawn: &mut [Vec3],
        topology: &Topology,
        pose_of: impl Fn(u64) -> Option<Pose>,
    ) {
        let pinned = self.selection.particles.iter().zip(&self.local_positions);
        let targets = pinned.filter_map(|(pinned, &local)| {
            let binding = self.bindings[pinned.pin].filter(|_| !self.is_new_layout)?;
            let position = pose_of(binding.anchor.id)?.point(binding.offset.point(local?));
            Some((topology.pool_index(pinned.slot), position))
        });
        let shifts = targets.clone().map(|(particle, position)| position - drawn[particle]);
        let mean_shift = shifts.sum::<Vec3>() / self.local_positions.len().max(1) as f32;
        for position in drawn.iter_mut() {
            *position += mean_shift;
        }
        for (particle, position) in targets {
            drawn[particle] = position;
        }
    }

    pub fn validate(&self, particle_count: usize, pin_count: usize) {
        assert_eq!(self.bindings.len(), pin_count, "each pin has a binding");
        assert_eq!(self.local_positions.len(), self.selection.particles.len());
        for pinned in &self.selection.particles {
            assert!((pinned.slot as usize) < particle_count && pinned.pin < pin_count);
        }
        assert!(self.targets.iter().all(|target| (target.slot as usize) < particle_count));
    }
}
