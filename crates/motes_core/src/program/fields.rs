//! The force fields of a step, and those that each pool is in.

use std::sync::Arc;

use crate::{
    collision::{BroadPhase, Filter, Proxy, Scope, Search, world_box},
    modules::{FieldVolume, Force, ForceContext, ForceKind, Target, arguments::Signature},
    pose::Pose,
    script::{Call, Inputs},
    step::StepContext,
    vary::Drivers,
};

/// A force field during one step.
#[derive(Debug)]
pub struct PlacedField {
    /// What it does.
    pub force: Force,
    /// Where it stands.
    pub pose: Pose,
    /// Where it acts, if not everywhere.
    pub volume: Option<FieldVolume>,
    /// Seconds since it was spawned.
    pub age: f64,
    /// Whose particles it acts on.
    pub scope: Scope,
    /// Where its target is.
    pub target: Option<Target>,
    /// Its formulas, with the parameters that they read.
    pub formulas: Option<Arc<(Call, Drivers)>>,
}

impl PlacedField {
    /// Where and when it is for a pool. An effect's own field keeps that effect's clock and scale.
    pub fn context<'a>(&'a self, step: &'a StepContext) -> ForceContext<'a> {
        let (time, scale) =
            if self.scope.only_for.is_some() { (step.time, step.scale) } else { (self.age, 1.0) };
        let signature = self.formulas.as_ref().map_or(Signature::NONE, |it| &it.0.signature);
        ForceContext {
            pose: &self.pose,
            time,
            phase_offset: 0.0,
            scale,
            step,
            signature,
            target: self.target,
        }
    }

    /// Its formulas, and what they read in a pool's step.
    pub fn call<'a>(&'a self, step: &'a StepContext) -> Option<(&'a Call, Inputs<'a>)> {
        let ((call, drivers), context) = (self.formulas.as_deref()?, self.context(step));
        Some((call, Inputs::of_field(drivers, &self.pose, (context.time, context.scale), step)))
    }

    /// Whether a pool's sum of uniform forces has all of it, so that it needs no kernel.
    pub fn is_uniform(&self) -> bool {
        self.volume.is_none() && self.formulas.is_none() && self.force.kind() == ForceKind::Uniform
    }

    fn proxy(&self) -> Proxy {
        let reach = self.volume.map(|volume| volume.reach().to_vec3a());
        let pose = self.pose.thickened().unwrap_or(self.pose);
        Proxy { aabb: reach.map(|reach| world_box(&pose, -reach, reach)), scope: self.scope }
    }
}

/// Every force field during a step.
#[derive(Debug, Default)]
pub struct ForceFields {
    all: Vec<PlacedField>,
    have_formulas: bool,
    pub(super) broad_phase: BroadPhase,
}

impl ForceFields {
    /// Takes a new step's fields. Sums of floats depend on their order, so it must be a stable one.
    pub fn update(&mut self, fields: impl Iterator<Item = PlacedField>) {
        self.all.clear();
        self.all.extend(fields);
        self.have_formulas = self.all.iter().any(|field| field.formulas.is_some());
        self.broad_phase.update(self.all.iter().map(PlacedField::proxy));
    }

    /// Whether any has formulas.
    pub fn have_formulas(&self) -> bool {
        self.have_formulas
    }

    /// Those that are for one effect alone, or with `None` those for the whole scene.
    pub fn owned_by(&self, effect: Option<u64>) -> impl Iterator<Item = (&PlacedField, Proxy)> {
        self.broad_phase.owned_by(effect).map(|(index, proxy)| (&self.all[index as usize], proxy))
    }

    /// Those that act on a pool in some place, in order.
    pub fn query(&self, filter: Filter, search: Search) -> impl Iterator<Item = &PlacedField> {
        self.broad_phase.query(filter, search).into_iter().map(|index| &self.all[index as usize])
    }
}
