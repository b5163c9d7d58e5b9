//! The collision parameters of a pool: its colliders, its mutual contacts and its kill zones.

use bevy::prelude::*;
use motes_core::{
    collision::{self, Part, PartShape, Primitive, Scope},
    dynamics::{SubstepForces, usual_sizes},
    effect::Response,
    lowered,
};
use motes_ecs::{GpuPools, StepInputs};

use super::{tree::Tree, writer::ParameterWriter};
use crate::{
    allocator::{
        plan::{PoolDispatch, StepPlan},
        slots::SlotAllocator,
    },
    buffers::tables::Tables,
    layout::{Collider, ColliderKind, Collision, Pose},
};

/// The GPU's contacts are not warm-started, and make up for it with finer substeps than the CPU's:
/// this many times as many, up to [`MAX_REQUESTED`].
const FINER: u32 = 8;
const MAX_REQUESTED: u32 = 64;
/// A ball is expected to carry at most this many others of its layers.
const MAX_DEPTH: u32 = 64;
/// A contact between balls that have two contacts each has a stiffness of m / h² times this, for the
/// mass m of one: `BIAS` in `balls/solve.wgsl`, over four.
const STIFFNESS: f32 = 0.1;
/// A contact under the expected load overlaps by at most this many radii.
const RESTING_OVERLAP: f32 = 0.1;
/// The substeps are raised until there are about this many balls × substeps.
const MAX_WORK: u32 = 1 << 22;
/// However many or few balls there are, the substeps may be raised to somewhere in this range.
const MAX_SUBSTEPS: [u32; 2] = [24, 128];

/// What the choice of substeps knows of a pool of balls.
struct Balls {
    count: u32,
    layers: u32,
    /// Of its light balls and of its heavy ones.
    masses: [f32; 2],
    /// How far its uniform forces would take a ball in a step, a dt², in radii of its small balls.
    fall: f32,
    requested: u32,
}

impl Balls {
    fn of(inputs: &StepInputs, count: u32) -> Self {
        let (settings, step) = (inputs.emitter.settings(), inputs.step);
        let scale = step.to.size_scale();
        let sizes = usual_sizes(settings.size).map(|size| size * scale);
        let radius = 0.5 * sizes[0] * settings.collision.radius;
        let acceleration = step.pool_pose().vector(inputs.forces.uniform.acceleration).length();
        Self {
            count,
            layers: inputs.filter.layers,
            masses: sizes.map(|size| settings.mass.of(size)),
            fall: if radius > 0.0 {
                acceleration * (step.dt * step.dt) as f32 / radius
            } else {
                0.0
            },
            requested: (FINER * settings.collision.substeps).min(MAX_REQUESTED),
        }
    }

    fn layers(&self) -> impl Iterator<Item = usize> {
        (0..u32::BITS as usize).filter(|layer| self.layers >> layer & 1 == 1)
    }
}

impl ParameterWriter<'_> {
    /// Chooses the substeps that all the balls take. Nothing waits for the GPU, so their loads are
    /// estimated from the settings: a ball may carry a column of its like, and the heaviest that it meets.
    pub(super) fn choose_substeps(
        &mut self,
        slots: &SlotAllocator,
        plan: &StepPlan,
        pools: &mut GpuPools,
    ) {
        let around = self.around;
        let mut balls_of = |dispatch: &PoolDispatch| {
            let pool = pools.get_mut(dispatch.entity).ok()?;
            if !pool.state.settings().collision.mutual {
                return None;
            }
            Some(Balls::of(&pool.inputs(around), slots.get(dispatch.handle)?.max_count))
        };
        // For each layer, its number of balls and the greatest mass that can move.
        let mut layers = [(0u32, 0.0f32); u32::BITS as usize];
        let mut total = 0u32;
        for balls in plan.pools.iter().filter_map(&mut balls_of) {
            total = total.saturating_add(balls.count);
            let heaviest = if balls.masses[1].is_finite() { balls.masses[1] } else { 0.0 };
            for layer in balls.layers() {
                let (count, mass) = layers[layer];
                layers[layer] = (count.saturating_add(balls.count), mass.max(heaviest));
            }
        }
        let most = (MAX_WORK / total.max(1)).clamp(MAX_SUBSTEPS[0], MAX_SUBSTEPS[1]);
        for balls in plan.pools.iter().filter_map(&mut balls_of) {
            let load_on = |(count, mass): (u32, f32)| {
                count.min(MAX_DEPTH) as f32 + mass / balls.masses[0].max(1e-12)
            };
            let load = balls.layers().map(|layer| load_on(layers[layer])).fold(0.0, f32::max);
            let needed = (load * balls.fall / (STIFFNESS * RESTING_OVERLAP)).sqrt().ceil() as u32;
            self.work.substeps = self.work.substeps.max(balls.requested).max(needed.min(most));
            self.work.load = self.work.load.max(load.min(1e4) as u32);
        }
    }

    pub(super) fn collision(&mut self, inputs: &StepInputs) -> Collision {
        let (settings, dt) = (inputs.emitter.settings(), inputs.step.dt as f32);
        let (rule, layers) = (settings.collision, inputs.filter.layers);
        let is_solid = rule.response != Response::Ignore;
        let tree = if is_solid { self.colliders(Some(inputs.filter.effect)) } else { default() };
        let spread = rule.mutual.then(|| {
            SubstepForces::new(&inputs.forces.uniform, dt, dt / self.work.substeps as f32)
        });
        Collision {
            colliders: tree.root_for(layers),
            has_several: tree.has_several_for(layers),
            kill_zones: self.pass.list(inputs.emitter.behavior().kill_zones(inputs.step)),
            response: rule.response.into(),
            restitution: rule.restitution,
            friction: rule.friction,
            radius: inputs.radius,
            reports_hits: rule.report_hits && inputs.may_report,
            mass: lowered::mass_factors(settings.mass),
            substep_share: spread.map_or(1.0, |spread| spread.fraction),
            substep_kept: spread.map_or(1.0, |spread| spread.decay),
            layers,
            memberships: inputs.filter.physics.memberships,
            filters: inputs.filter.physics.filters,
        }
    }

    /// The tree of an effect's colliders and then the scene's, or with `None` of the scene's alone.
    /// Each is written once in a step.
    fn colliders(&mut self, effect: Option<u64>) -> Tree {
        let colliders = self.around.colliders();
        if colliders.all.is_empty() {
            return Tree::default();
        }
        if let Some(&tree) = self.scratch.colliders.get(&effect) {
            return tree;
        }
        let rest = if effect.is_some() { self.colliders(None) } else { default() };
        for (index, proxy) in colliders.broad_phase.owned_by(effect) {
            let collider = &colliders.all[index as usize];
            collider.shape.parts(collider.to.scale.into(), &mut |part| {
                let record = Collider {
                    order: index,
                    ..record_of(collider, part, proxy.scope, self.tables)
                };
                self.scratch.tree.add(self.pass.push(record), proxy);
            });
        }
        let tree = self.scratch.tree.finish(self.pass, rest);
        self.scratch.colliders.insert(effect, tree);
        tree
    }
}

fn record_of(
    collider: &collision::Collider,
    part: &Part,
    scope: Scope,
    tables: &mut Tables,
) -> Collider {
    let of = |kind, half: Vec3A| Collider { kind, half: half.into(), ..default() };
    let shape = match &part.shape {
        PartShape::Primitive(Primitive::Plane) => of(ColliderKind::Plane, Vec3A::ZERO),
        &PartShape::Primitive(Primitive::Rounded(half, radius)) => {
            Collider { radius, ..of(ColliderKind::Rounded, half) }
        }
        &PartShape::Primitive(Primitive::Container(half)) => of(ColliderKind::Container, half),
        PartShape::Triangles(tree, scale) => {
            Collider { tree: tables.triangles(&**tree), ..of(ColliderKind::Mesh, *scale) }
        }
    };
    let [start, end] =
        [collider.from, collider.to].map(|pose| Pose::from(pose.rigid().then(&part.pose)));
    let physics = scope.physics.unwrap_or_default();
    Collider {
        start,
        end,
        is_prism: collider.shape.is_prism(),
        is_foreign: scope.physics.is_some(),
        memberships: physics.memberships,
        filters: physics.filters,
        is_still: collider.is_still(),
        id_low: collider.id as u32,
        id_high: (collider.id >> 32) as u32,
        ..shape
    }
}
