//! Programs: an emitter's description compiled to a list of ops, and the CPU's way of running them.

mod age;
mod behavior;
mod compile;
mod edits;
mod emitter;
mod execute;
mod field_drag;
mod fields;
mod init;
mod integrate;
mod kill;
mod passive;
mod pool_forces;
mod speed_limit;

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
};
