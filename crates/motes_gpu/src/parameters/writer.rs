//! The state that is kept while a step's parameters are written.

use bevy::platform::collections::HashMap;
use motes_core::step::StepContext;
use motes_ecs::Surroundings;

use super::tree::{Tree, TreeBuilder};
use crate::{
    buffers::tables::Tables,
    commands::PassBuilder,
    layout::{Force, MAX_COUNT, PoolFlags, Script},
};

/// The pools that spawn in one dispatch. Round 0 has those that are not sub-emitters.
#[derive(Debug, Default)]
pub struct Round {
    pub slots: Vec<u32>,
    /// The most particles that they emit from.
    pub parents: u32,
    /// About how many particles are born. It only decides the number of threads.
    pub births: u32,
}

/// The totals of a step over all pools, which decide its memory and its dispatches.
#[derive(Debug, Default)]
pub struct Workload {
    /// The most particles that there can be.
    pub particles: u32,
    /// The most particles that can hit each other.
    pub balls: u32,
    /// The most extra rows that their optional fields can take.
    pub extra_rows: u64,
    /// The flags that any active pool has.
    pub flags: PoolFlags,
    pub is_edited: bool,
    /// The most substeps that any pool's balls ask for.
    pub substeps: u32,
    /// The most weight that a ball is expected to carry, as a multiple of its own.
    pub load: u32,
    /// Some may be empty.
    pub rounds: Vec<Round>,
}

impl Workload {
    /// Empties it, and keeps the memory of its lists.
    fn reset(&mut self) {
        let mut rounds = std::mem::take(&mut self.rounds);
        for round in &mut rounds {
            round.slots.clear();
            round.parents = 0;
            round.births = 0;
        }
        *self = Self { substeps: 1, rounds, ..Self::default() };
    }
}

/// Adds two counts, and saturates at [`MAX_COUNT`] as the kernels do.
pub(super) fn add_count(sum: &mut u32, count: u32) {
    debug_assert!(*sum <= MAX_COUNT && count <= MAX_COUNT);
    *sum = (*sum + count).min(MAX_COUNT);
}

/// All that the records of some force fields depend on. Pools for which it is equal share them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FieldsKey {
    effect: Option<u64>,
    numbers: [u64; 6],
    /// The pool's frame, if a field's formulas may read it.
    frame: [u32; 12],
}

impl FieldsKey {
    pub fn new(effect: Option<u64>, step: &StepContext, has_formulas: bool) -> Self {
        let [time, scale] =
            if effect.is_some() { [step.time, step.scale.into()] } else { [0.0; 2] };
        let [x, y, z] = step.origin_shift.to_array();
        let frame =
            if has_formulas { step.pool_pose().to_world().to_cols_array() } else { [0.0; 12] };
        Self {
            effect,
            numbers: [time, scale, step.dt, x, y, z].map(f64::to_bits),
            frame: frame.map(f32::to_bits),
        }
    }
}

/// The lists that a [`ParameterWriter`] needs, which are kept so that a step need not allocate them.
#[derive(Default)]
pub struct WriterScratch {
    /// The trees of colliders that have been written, by the effect that each is for.
    pub(super) colliders: HashMap<Option<u64>, Tree>,
    pub(super) fields: HashMap<FieldsKey, Tree>,
    pub(super) tree: TreeBuilder,
    /// The code that has been written, by its address on the CPU.
    pub(super) codes: HashMap<usize, Script>,
    /// The forces of the pool that is being written.
    pub(super) forces: Vec<Force>,
}

/// Writes one step's parameters. The files beside this one add a method for each record.
pub struct ParameterWriter<'a> {
    pub(super) pass: &'a mut PassBuilder,
    pub(super) tables: &'a mut Tables,
    pub(super) around: &'a Surroundings<'a>,
    pub(super) work: &'a mut Workload,
    pub(super) scratch: &'a mut WriterScratch,
}

impl<'a> ParameterWriter<'a> {
    pub fn new(
        pass: &'a mut PassBuilder,
        tables: &'a mut Tables,
        around: &'a Surroundings<'a>,
        work: &'a mut Workload,
        scratch: &'a mut WriterScratch,
    ) -> Self {
        scratch.colliders.clear();
        scratch.fields.clear();
        scratch.codes.clear();
        work.reset();
        Self { pass, tables, around, work, scratch }
    }
}
