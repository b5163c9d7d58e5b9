//! Formulas: arithmetic in an effect's text, which runs on the CPU and on the GPU.
//!
//! ```text
//! text ──lexer, parser──▶ Graph ──▶ Code ──▶ Machine (SIMD), or machine.wgsl
//! ```
//!
//! The parser adds straight to a `Graph` of scalar operations, so vectors cost only the components that
//! are used. The graph folds constants and shares what repeats. [`Code`] is what is left, in two parts:
//! what is the same for all particles is worked out once, and the rest is run for each.

mod code;
mod functions;
mod graph;
mod lexer;
mod machine;
mod mistake;
mod op;
mod operand;
mod parser;
mod slot;
mod spline;
mod text;

pub use self::{
    code::{Code, Instruction, REGISTERS},
    graph::{Input, Map},
    op::{Operation, codes},
    slot::{MAX_ARGUMENTS, Slot},
    spline::{Spline, SplineSpan},
    text::Formula,
};
pub(crate) use self::{
    graph::{Graph, Id},
    machine::{Arguments, BLOCK, Machine},
    mistake::Mistake,
    operand::Operand,
    parser::{Scope, expression, statements},
};

/// The interpreter for the GPU.
pub const WGSL: &str = include_str!("machine.wgsl");
