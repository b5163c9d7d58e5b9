//! How a running cloth follows its entity and its anchors.

use bevy_math::Vec3;

use super::{
    changes::Changes,
    instance::ClothInstance,
    model::ClothModel,
    pins::Anchor,
    rescale::{Growth, Jump, stretch_of},
};
use crate::{particles::Particles, pose::Pose};

/// Where a cloth's entity is in a step.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    /// The entity itself.
    pub own: Anchor,
    /// The position of the root of its hierarchy. No ancestor is taken to grow about a farther one.
    pub root: Vec3,
    /// The cloth's clock, in seconds.
    pub time: f64,
}

impl ClothInstance {
    /// Follows the jumps and the scale of the cloth's entity, and sets where the pinned particles go
    /// in this step. Call it before the island's step.
    ///
    /// `anchor_of` gives the anchor of the pin with each index. `grab` is the index of one more
    /// particle to hold, and the point to drag it toward.
    pub fn aim_pins(
        &mut self,
        pool: &mut Particles,
        placement: &Placement,
        anchor_of: impl Fn(usize) -> Anchor,
        grab: Option<(u32, Vec3)>,
    ) {
        let placement = &Placement { own: placement.own.without_flip(), ..*placement };
        self.model.pins.follow_anchors(pool, &placement.own, |pin| anchor_of(pin).without_flip());
        self.follow_scale(pool, placement);

        let ClothModel { settings, topology, pins, .. } = &mut self.model;
        pins.set_targets(pool, topology, &settings.pins);
        if let Some((particle, target)) = grab {
            pins.grab(pool, topology, particle, target);
        }
        self.model.update_tethers();
    }

    /// Changes the cloth's lengths with its scale, and moves its particles to suit.
    fn follow_scale(&mut self, pool: &mut Particles, Placement { own, root, time }: &Placement) {
        let model = &mut self.model;
        let binding = model.pins.first_binding();
        // Pins have taken a pinned cloth through the mirror already.
        if let Some(flip) = model.scale.flip_to(&own.to).filter(|_| binding.is_none()) {
            flip.apply(pool);
        }
        let Some(growth) = model.scale.follow(&own.to, *time) else { return };
        let (anchor, offset) = binding.unwrap_or((*own, Pose::IDENTITY));
        let [from, to] = [anchor.from, anchor.to].map(|pose| pose.then(&offset));
        let moved = to.translation - from.translation;
        let growth = growth.turned_as(&to).carried(moved, *root, [&own.from, &own.now]);

        let mut columns = pool.columns_mut();
        let growth = centered(growth, model, |index| columns.position_of(index));
        for (&index, &rest) in
            model.topology.pool_indices.iter().zip(&model.topology.rest_positions)
        {
            let position = growth.point(columns.position_of(index as usize), rest);
            columns.set_position(index as usize, position);
        }
        model.stretch = stretch_of(&own.to);
        self.refresh(pool, Changes { rest_lengths: true, ..Changes::default() });
    }

    /// Moves the drawn positions, which are a step behind, to where the anchors are now.
    ///
    /// `own` is the present pose of the cloth's entity, and `pose_of` gives that of the anchor with
    /// each id. Pinned particles go exactly to their places, and the others move by the mean of
    /// those shifts, so the cloth is not stretched. A flip or a scale is shown at once.
    pub fn catch_up(&self, drawn: &mut [Vec3], own: &Pose, pose_of: impl Fn(u64) -> Option<Pose>) {
        let model = &self.model;
        let (last, now) = match model.pins.first_binding() {
            Some((anchor, offset)) => {
                (anchor.to.then(&offset), pose_of(anchor.id).unwrap_or(anchor.to).then(&offset))
            }
            None => (*model.scale.pose(), *own),
        };
        if let Some(flip) = Jump::of_flip(&last, &now) {
            for position in drawn.iter_mut() {
                *position = flip.point(*position);
            }
        }
        if let Some(growth) = model.scale.growth_to(own) {
            let growth = centered(growth.turned_as(&now), model, |index| drawn[index]);
            let topology = &*model.topology;
            for (&index, &rest) in topology.pool_indices.iter().zip(&topology.rest_positions) {
                drawn[index as usize] = growth.point(drawn[index as usize], rest);
            }
        }
        model.pins.catch_up(drawn, &model.topology, pose_of);
    }

    /// Adds `offset` to every position in the world that it keeps. The caller shifts the pool.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.model.pins.shift_origin(offset);
        self.model.scale.shift_origin(offset);
        if let Some(skin) = &mut self.model.skin {
            skin.shift_origin(offset);
        }
    }
}

/// A cloth grows about its pins, or about its middle if it has none.
fn centered(growth: Growth, model: &ClothModel, position_of: impl Fn(usize) -> Vec3) -> Growth {
    let (topology, pinned) = (&*model.topology, &model.pins.selection.particles);
    let particle = |slot: u32| {
        (position_of(topology.pool_index(slot)), topology.rest_positions[slot as usize])
    };
    if pinned.is_empty() {
        growth.about((0..topology.particle_count() as u32).map(particle))
    } else {
        growth.about(pinned.iter().map(|pinned| particle(pinned.slot)))
    }
}
