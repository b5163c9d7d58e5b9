//! The births that a pool on the CPU asks for in a step.

use motes_core::{effect::Priority, emission::SpawnBatch};

/// How the budget counts a pool's particles.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum BudgetClass {
    /// It has no emitter, and they are heavy.
    #[default]
    Passive,
    Cpu {
        priority: Priority,
        is_heavy: bool,
    },
    Gpu {
        priority: Priority,
    },
}

/// All that the budget needs to know of a pool.
#[derive(Debug, Default)]
pub(crate) struct Births {
    pub class: BudgetClass,
    pub batches: Vec<SpawnBatch>,
    /// How many of those there is room for.
    pub count: usize,
    /// So many replace particles that die in this step, and need no room in the budget.
    pub replacements: usize,
    /// How many the pool's own limits have dropped.
    pub dropped: u64,
}
