//! Runs code on the CPU. Each instruction acts on a whole block of particles, so choosing it costs little.

use std::cell::RefCell;

use bevy_math::Vec3;

use super::{
    code::{Code, Instruction, MAX_LENGTH, REGISTERS},
    graph::Input,
    op::{Extra, Operation, apply},
    slot::Slot,
};
use crate::{
    particles::{ColumnsMut, Rgba8},
    random::mix_lanes,
    records::FOREVER,
    simd::*,
};

/// The particles that a machine takes at a time. Their registers stay in a core's first cache.
pub(crate) const BLOCK: usize = 256;

/// Memory is in cells of the widest vector. A register is a row of them, and a number has one.
const ROW: usize = BLOCK / WIDEST;
const CELLS: usize = REGISTERS * ROW + MAX_LENGTH;
type Cells = [[f32; WIDEST]; CELLS];

thread_local! {
    static MEMORY: RefCell<Vec<[f32; WIDEST]>> = const { RefCell::new(Vec::new()) };
}

/// Some code, with this step's numbers.
pub(crate) struct Machine<'a> {
    code: &'a Code,
    cells: &'a mut Cells,
    level: SimdLevel,
    /// The particles in the block, and the random generator of each.
    len: usize,
    rngs: [[u32; WIDEST]; ROW],
}

/// What formulas have handed to a module, for a block of particles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arguments<'a>(&'a [f32]);

impl<'a> Arguments<'a> {
    /// One argument of each particle.
    #[inline(always)]
    pub fn column(self, nth: u32) -> &'a [f32] {
        &self.0[nth as usize * BLOCK..][..BLOCK]
    }
}

impl Machine<'_> {
    /// Lends this thread's machine, which `work` must not ask for again.
    pub fn with(
        code: &Code,
        input: &dyn Fn(Input) -> f32,
        level: SimdLevel,
        work: impl FnOnce(&mut Machine),
    ) {
        MEMORY.with_borrow_mut(|memory| {
            // One more cell lets the others start on a line of the cache.
            memory.resize(CELLS + 1, [0.0; WIDEST]);
            let floats = memory.as_flattened_mut();
            let skipped = floats.as_ptr().align_offset(64).min(WIDEST);
            let cells = floats[skipped..].as_chunks_mut().0.first_chunk_mut::<CELLS>();
            let cells = cells.expect("the memory has room for every cell");
            for (cell, number) in cells[REGISTERS * ROW..].iter_mut().zip(code.numbers(input)) {
                cell.fill(number);
            }
            work(&mut Machine { code, cells, level, len: 0, rngs: [[0; WIDEST]; ROW] });
        });
    }

    /// One word of a slot, for each particle of the block.
    #[inline]
    pub fn register(&mut self, slot: Slot, word: usize) -> &mut [f32] {
        let first = (slot.registers().start + word) * ROW;
        &mut self.cells[first..first + ROW].as_flattened_mut()[..self.len]
    }

    /// Three words of a slot from `first` on, for one particle of the block.
    pub fn vector(&mut self, slot: Slot, first: usize, index: usize) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.register(slot, first + axis)[index]))
    }

    pub fn set_vector(&mut self, slot: Slot, first: usize, index: usize, vector: Vec3) {
        for axis in 0..3 {
            self.register(slot, first + axis)[index] = vector[axis];
        }
    }

    /// Fills the registers that the code reads from a block of particles. The caller fills the slots that
    /// are not in their columns.
    pub fn load(&mut self, block: &mut ColumnsMut, emitter_seed: u32) {
        self.len = block.len();
        let first_new = block.first_new();
        for register in registers_in(self.code.reads) {
            let (slot, word) = Slot::of(register);
            let out = self.register(slot, word);
            let channel = |color: Rgba8| f32::from(color.0[word]) / 255.0;
            match (slot, slot.attribute()) {
                (_, Some(attribute)) => match block.floats(attribute, word) {
                    [] => out.fill(attribute.blank(word)),
                    column => out.copy_from_slice(column),
                },
                (Slot::Color, _) => fill(out, block.color, channel),
                (Slot::Tint, _) if block.tint.is_empty() => out.fill(1.0),
                (Slot::Tint, _) => fill(out, block.tint, |tint| channel(Rgba8::from_tint(tint))),
                (Slot::Mirror, _) if block.mirror.is_empty() => out.fill(1.0),
                (Slot::Mirror, _) => fill(out, block.mirror, |bits| {
                    let others = bits >> 29 & !(1 << word);
                    if others.count_ones() == 1 { -1.0 } else { 1.0 }
                }),
                (Slot::Key, _) => fill(out, block.key, |key| (key & 0xff_ffff) as f32),
                (Slot::Share, _) => {
                    out[..first_new].fill(1.0);
                    fill(&mut out[first_new..], block.newborn, |born| born.share);
                }
                (Slot::CycleTime, _) => {
                    fill(&mut out[first_new..], block.newborn, |born| born.cycle_time)
                }
                _ => {}
            }
        }
        if self.code.is_random {
            let seeds = if block.seed.is_empty() { block.key } else { &*block.seed };
            self.rngs.as_flattened_mut()[..self.len].copy_from_slice(seeds);
            dispatch!(self.level.get(), simd => seed_rngs(simd, self.rngs.as_flattened_mut(), emitter_seed));
        }
    }

    pub fn run(&mut self) {
        dispatch!(self.level.get(), simd => self.run_with(simd));
    }

    /// Copies the registers that the code has written to the block's columns.
    pub fn store(&mut self, block: &mut ColumnsMut) {
        for register in registers_in(self.code.writes) {
            let (slot, word) = Slot::of(register);
            let values = self.register(slot, word);
            match (slot, slot.attribute()) {
                (Slot::Lifetime, _) => {
                    fill(
                        block.lifetime,
                        values,
                        |it| if it < FOREVER { it } else { f32::INFINITY },
                    );
                }
                (_, Some(attribute)) => fill(block.floats(attribute, word), values, |value| value),
                (Slot::Color, _) => {
                    for (color, value) in block.color.iter_mut().zip(&*values) {
                        color.0[word] = (value * 255.0 + 0.5) as u8;
                    }
                }
                (Slot::Tint, _) => {
                    for (tint, value) in block.tint.iter_mut().zip(&*values) {
                        let mut color = Rgba8::from_tint(*tint);
                        color.0[word] = (value * 255.0 + 0.5) as u8;
                        *tint = color.to_tint();
                    }
                }
                _ => {}
            }
        }
    }

    pub fn arguments(&self) -> Arguments<'_> {
        Arguments(self.cells[Slot::Argument.registers().start * ROW..].as_flattened())
    }

    #[inline(always)]
    fn run_with<S: Simd>(&mut self, simd: S) {
        // Each operation gets a loop of its own.
        macro_rules! each_operation {
            ($instruction:ident: $($op:ident),+) => {
                match $instruction.op {
                    $(Operation::$op => self.execute(simd, Operation::$op, $instruction),)+
                }
            };
        }
        for instruction in self.code.instructions() {
            each_operation!(instruction:
                Add, Subtract, Multiply, MultiplyAdd, Divide, Min, Max, Abs, Floor, Sqrt, SinTurns, Exp2,
                Log2, Atan2, Less, Equal, Select, Limit, Random, Noise, Curve
            );
        }
    }

    #[inline(always)]
    fn execute<S: Simd>(&mut self, simd: S, op: Operation, instruction: &Instruction) {
        // An operand's first cell, and a mask that keeps a number on its only one.
        let [a, b, c] = instruction.operands.map(|place| match place.checked_sub(REGISTERS) {
            None => (place * ROW, usize::MAX),
            Some(nth) => (REGISTERS * ROW + nth, 0),
        });
        let (target, spline) = (instruction.target * ROW, self.code.spline_of(instruction));
        for nth in 0..self.len.div_ceil(WIDEST).min(ROW) {
            for start in (0..WIDEST).step_by(width(simd)) {
                let lanes = Lanes { simd, start, count: width(simd) };
                let operands = [
                    lanes.load(&self.cells[(a.0 + (nth & a.1)) % CELLS]),
                    lanes.load(&self.cells[(b.0 + (nth & b.1)) % CELLS]),
                    lanes.load(&self.cells[(c.0 + (nth & c.1)) % CELLS]),
                ];
                let extra = Extra::<S> { rng: lanes.load_words(&self.rngs[nth]), spline };
                lanes.store(&mut self.cells[(target + nth) % CELLS], apply(op, operands, extra));
            }
        }
    }
}

/// Turns particles' seeds into their generators, as `Rng::new` does.
#[inline(always)]
fn seed_rngs<S: Simd>(simd: S, seeds: &mut [u32], emitter_seed: u32) {
    for seeds in seeds.chunks_exact_mut(width(simd)) {
        let own = Words::<S>::from_slice(simd, seeds);
        mix_lanes::<S>(mix_lanes::<S>(own) ^ emitter_seed).store_slice(seeds);
    }
}

#[inline(always)]
fn fill<T: Copy>(out: &mut [f32], from: &[T], value: impl Fn(T) -> f32) {
    for (out, &item) in out.iter_mut().zip(from) {
        *out = value(item);
    }
}

fn registers_in(mask: u128) -> impl Iterator<Item = usize> {
    bits_of(mask as u64).chain(bits_of((mask >> 64) as u64).map(|bit| bit + 64))
}
