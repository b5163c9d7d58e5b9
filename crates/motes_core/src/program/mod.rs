//! Programs: an emitter's description compiled to a list of ops, and the CPU's way of running them.

mod age;
mod behavior;
mod compile;
mod edits;
mod emitter;
mod execute;
mod fields;
mod forces;
mod init;
mod integrate;
mod kill;
mod own_drag;
mod passive;
mod pool_forces;
mod scripts;
mod speed_limit;
mod variations;

pub use self::{
    behavior::Behavior,
    compile::{CompiledEmitter, InitOp, Op, Program},
    edits::Edits,
    emitter::RunningEmitter,
    execute::{ChunkResult, Execution},
    fields::{ForceFields, PlacedField},
    integrate::dither,
    passive::Passive,
    pool_forces::{Mover, PoolForces},
    variations::Variations,
};
