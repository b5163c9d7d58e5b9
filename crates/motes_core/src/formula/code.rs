//! Formulas as instructions for a machine with registers.

use smallvec::SmallVec;

use super::{
    graph::{Graph, Id, Input, Node},
    op::{Operation, apply_one},
    slot::{MAX_ARGUMENTS, Slot},
    spline::Spline,
};
use crate::{
    format::Problem,
    particles::{Attribute, Attributes},
};

/// The registers of each particle. The slots come first.
pub const REGISTERS: usize = 128;
/// The most instructions that run for each particle, the most numbers that are worked out for all, and
/// the most spans in all the curves.
pub(super) const MAX_LENGTH: usize = 2048;

/// One operation.
#[derive(Debug, Clone, Copy)]
pub struct Instruction {
    /// What it does.
    pub op: Operation,
    /// The register that gets the result.
    pub target: usize,
    /// Each is a register, or from [`REGISTERS`] on one of the code's [`numbers`](Code::numbers).
    pub operands: [usize; 3],
    /// The index of a curve's spline.
    pub spline: usize,
}

#[derive(Debug, Clone, Copy)]
enum Number {
    Literal(f32),
    Input(Input),
    Computed(Instruction),
}

/// Compiled formulas.
#[derive(Debug, Default)]
pub struct Code {
    numbers: Vec<Number>,
    body: Vec<Instruction>,
    splines: Vec<Spline>,
    /// A bit for each register of a slot.
    pub(super) reads: u128,
    pub(super) writes: u128,
    pub(super) is_random: bool,
}

/// A number that some formulas give a word of a slot, within a range.
pub(crate) type Store = (Slot, usize, Id, [f32; 2]);

impl Code {
    /// The code that makes some stores. Each reads the slots as they were before any of them.
    pub(crate) fn new(graph: &mut Graph, stores: &[Store]) -> Result<Self, Problem> {
        let mut results = Vec::new();
        for &(slot, word, mut id, range) in stores {
            // A slot's own register may be overwritten by an earlier store, so it is copied first.
            if let (Node::Register(_), reads) = graph.nodes[id.0 as usize] {
                id = graph.intern(Node::Computed(Operation::Max, [id; 3], 0), reads);
            }
            let [low, high] = range.map(|end| graph.literal(end));
            results.push((slot.registers().start + word, [id, low, high]));
        }

        // The last node that reads each. It is the end for those that are stored.
        let mut last_reader = vec![None; graph.nodes.len()];
        for id in results.iter().flat_map(|(_, operands)| operands) {
            last_reader[id.0 as usize] = Some(usize::MAX);
        }
        for (index, (node, _)) in graph.nodes.iter().enumerate().rev() {
            if let (Node::Computed(_, operands, _), Some(_)) = (node, last_reader[index]) {
                for id in operands {
                    last_reader[id.0 as usize].get_or_insert(index);
                }
            }
        }

        let (mut code, mut places) = (Self::default(), vec![0; graph.nodes.len()]);
        let mut free = u128::MAX << Slot::END;
        for (index, &(node, reads)) in graph.nodes.iter().enumerate() {
            if last_reader[index].is_none() {
                continue;
            }
            places[index] = match node {
                Node::Literal(bits) => code.add_number(Number::Literal(f32::from_bits(bits))),
                Node::Input(input) => code.add_number(Number::Input(input)),
                Node::Register(register) => {
                    code.reads |= 1 << register;
                    register
                }
                Node::Computed(op, ids, spline) => {
                    let operands = ids.map(|id| places[id.0 as usize]);
                    let instruction =
                        Instruction { op, target: 0, operands, spline: code.splines.len() };
                    if op == Operation::Curve {
                        code.splines.push(graph.splines[spline].clone());
                    }
                    if !reads.particle() && !reads.random {
                        places[index] = code.add_number(Number::Computed(instruction));
                        continue;
                    }
                    for (id, place) in ids.into_iter().zip(operands) {
                        if last_reader[id.0 as usize] == Some(index)
                            && (Slot::END..REGISTERS).contains(&place)
                        {
                            free |= 1 << place;
                        }
                    }
                    let target = free.trailing_zeros() as usize;
                    if target == REGISTERS {
                        return Err(too_large(REGISTERS - Slot::END, "numbers in mind at once"));
                    }
                    free &= !(1 << target);
                    code.is_random |= op == Operation::Random;
                    code.body.push(Instruction { target, ..instruction });
                    target
                }
            };
        }
        for (target, ids) in results {
            let operands = ids.map(|id| places[id.0 as usize]);
            code.body.push(Instruction { op: Operation::Limit, target, operands, spline: 0 });
            code.writes |= 1 << target;
        }
        let spans = code.splines.iter().map(|spline| spline.spans().len()).sum();
        if code.body.len().max(code.numbers.len()).max(spans) > MAX_LENGTH {
            return Err(too_large(MAX_LENGTH, "operations, or pieces of curves"));
        }
        Ok(code)
    }

    fn add_number(&mut self, number: Number) -> usize {
        self.numbers.push(number);
        REGISTERS + self.numbers.len() - 1
    }

    /// The instructions that run for each particle.
    pub fn instructions(&self) -> &[Instruction] {
        &self.body
    }

    /// The spline that an instruction reads, which is empty unless it is a curve.
    pub fn spline_of(&self, instruction: &Instruction) -> &Spline {
        if instruction.op == Operation::Curve {
            &self.splines[instruction.spline]
        } else {
            Spline::NONE
        }
    }

    /// Works out the numbers that are the same for every particle.
    pub fn numbers(&self, input: &dyn Fn(Input) -> f32) -> SmallVec<[f32; 256]> {
        let mut values = SmallVec::new();
        for number in &self.numbers {
            values.push(match number {
                Number::Literal(value) => *value,
                Number::Input(name) => input(*name),
                Number::Computed(it) => {
                    let operands = it.operands.map(|place| values[place - REGISTERS]);
                    apply_one(it.op, operands, 0, self.spline_of(it))
                }
            });
        }
        values
    }

    /// What those numbers depend on.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = Input> {
        self.numbers
            .iter()
            .filter_map(|it| if let Number::Input(input) = it { Some(*input) } else { None })
    }

    /// Whether it reads a word of a slot.
    pub fn reads(&self, slot: Slot) -> bool {
        self.reads & slot.mask() != 0
    }

    /// Whether it writes one.
    pub fn writes(&self, slot: Slot) -> bool {
        self.writes & slot.mask() != 0
    }

    /// The attributes that a pool must store for what it writes.
    pub(crate) fn attributes(&self) -> Attributes {
        let written = Slot::ALL.iter().filter(|&&slot| self.writes(slot) && slot != Slot::Previous);
        let others = [
            (Attribute::Color, self.reads(Slot::Color) || self.writes(Slot::Color)),
            (Attribute::Tint, self.writes(Slot::Tint)),
            (Attribute::Rotation, self.writes(Slot::Spin)),
            (Attribute::Spin, self.writes(Slot::Rotation)),
        ];
        let others =
            others.into_iter().filter_map(|(attribute, is_needed)| is_needed.then_some(attribute));
        written
            .filter_map(|slot| slot.attribute())
            .chain(others)
            .fold(Attributes::NONE, Attributes::with)
    }

    /// A bit for each argument that it gives.
    pub fn given(&self) -> u32 {
        (self.writes >> Slot::Argument.registers().start) as u32
    }

    /// Runs it once, with every word of a particle at `blank`, and returns its arguments.
    pub(crate) fn evaluate(
        &self,
        input: &dyn Fn(Input) -> f32,
        rng: u32,
        blank: f32,
    ) -> [f32; MAX_ARGUMENTS] {
        let (numbers, mut registers) = (self.numbers(input), [blank; REGISTERS]);
        for instruction in &self.body {
            let value =
                |place: usize| *registers.get(place).unwrap_or_else(|| &numbers[place - REGISTERS]);
            let operands = instruction.operands.map(value);
            registers[instruction.target] =
                apply_one(instruction.op, operands, rng, self.spline_of(instruction));
        }
        std::array::from_fn(|nth| registers[Slot::Argument.registers().start + nth])
    }
}

fn too_large(most: usize, what: &str) -> Problem {
    Problem::Formula(format!("these formulas are too large together: they may have {most} {what}"))
}
