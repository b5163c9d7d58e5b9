//! A graph of operations on single numbers.

use std::collections::HashMap;

use super::{
    op::{Operation, apply_one},
    slot::Slot,
    spline::Spline,
};

/// A node of a graph. Each comes after those that it reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub(super) u32);

/// A number that is the same for all of a pool's particles in a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    /// The seconds on the pool's clock, at the start of the step.
    Time,
    /// The seconds since its emission or its loop began, in the middle of the step.
    CycleTime,
    /// The length of the step.
    Dt,
    /// The instance's own scale.
    Scale,
    /// A word of the parameters that the formulas read.
    Constant(usize),
    /// A word of the settings that they read.
    Setting(usize),
    /// Whether sub-emitted particles take this word of their attributes from their parent.
    Inherits(usize),
    /// An entry of an affine map, by its column and its row.
    Map(Map, usize, usize),
}

/// A map between two frames. For a force field, the emitter's frame is the field's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is named for its frames")]
pub enum Map {
    PoolToEmitter,
    EmitterToPool,
    PoolToWorld,
    WorldToPool,
    EmitterToWorld,
    /// The same for a direction, which is not stretched.
    EmitterAxes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// The bits of a number.
    Literal(u32),
    Input(Input),
    Register(usize),
    /// With the index of its spline, if it is a curve.
    Computed(Operation, [Id; 3], usize),
}

/// What a node depends on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reads {
    /// A bit for each register.
    pub(super) registers: u128,
    pub random: bool,
    pub time: bool,
    pub parameter: bool,
}

impl Reads {
    /// Whether it reads anything of a particle but its random values.
    pub fn particle(self) -> bool {
        self.registers != 0
    }

    pub fn slot(self, slot: Slot) -> bool {
        self.registers & slot.mask() != 0
    }

    /// Whether it reads a slot that is not one of these.
    pub fn beyond(self, slots: &[Slot]) -> bool {
        slots.iter().fold(self.registers, |left, slot| left & !slot.mask()) != 0
    }

    fn with(self, other: Self) -> Self {
        Self {
            registers: self.registers | other.registers,
            random: self.random | other.random,
            time: self.time | other.time,
            parameter: self.parameter | other.parameter,
        }
    }
}

/// Formulas while they are compiled.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub(super) nodes: Vec<(Node, Reads)>,
    known: HashMap<Node, Id>,
    pub(super) splines: Vec<Spline>,
}

/// Methods that each add one operation.
macro_rules! operations {
    ($($name:ident($first:ident $(, $rest:ident)*) = $op:ident;)+) => {$(
        pub fn $name(&mut self, $first: Id $(, $rest: Id)*) -> Id {
            self.computed(Operation::$op, &[$first $(, $rest)*], 0)
        }
    )+};
}

impl Graph {
    operations! {
        add(a, b) = Add;
        subtract(a, b) = Subtract;
        multiply(a, b) = Multiply;
        multiply_add(a, b, c) = MultiplyAdd;
        divide(a, b) = Divide;
        min(a, b) = Min;
        max(a, b) = Max;
        abs(a) = Abs;
        floor(a) = Floor;
        sqrt(a) = Sqrt;
        sin_turns(a) = SinTurns;
        exp2(a) = Exp2;
        log2(a) = Log2;
        atan2(y, x) = Atan2;
        less(a, b) = Less;
        equal(a, b) = Equal;
        select(if_false, if_true, condition) = Select;
        limit(a, low, high) = Limit;
        random(salt) = Random;
        noise(x, y, z) = Noise;
    }

    pub fn literal(&mut self, number: f32) -> Id {
        self.intern(Node::Literal(number.to_bits()), Reads::default())
    }

    pub fn input(&mut self, input: Input) -> Id {
        let (time, parameter) = (input == Input::Time, matches!(input, Input::Constant(_)));
        self.intern(Node::Input(input), Reads { time, parameter, ..Reads::default() })
    }

    /// One word of a slot, as it was before the formulas ran.
    pub fn slot(&mut self, slot: Slot, word: usize) -> Id {
        let register = slot.registers().start + word;
        self.intern(
            Node::Register(register),
            Reads { registers: 1 << register, ..Reads::default() },
        )
    }

    pub fn curve(&mut self, spline: Spline, at: Id) -> Id {
        self.splines.push(spline);
        self.computed(Operation::Curve, &[at], self.splines.len() - 1)
    }

    /// What any of some nodes depends on.
    pub fn reads(&self, ids: &[Id]) -> Reads {
        ids.iter().fold(Reads::default(), |all, id| all.with(self.nodes[id.0 as usize].1))
    }

    /// A node's value, if it is known already.
    pub fn value(&self, id: Id) -> Option<f32> {
        match self.nodes[id.0 as usize].0 {
            Node::Literal(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    /// An operation with fewer than three operands repeats its first.
    fn computed(&mut self, op: Operation, given: &[Id], spline: usize) -> Id {
        let operands @ [a, b, c] = [0, 1, 2].map(|nth| *given.get(nth).unwrap_or(&given[0]));
        match (op, operands.map(|id| self.value(id))) {
            (Operation::Random, _) => {}
            (_, [Some(a), Some(b), Some(c)]) => {
                let spline = self.splines.get(spline).unwrap_or(Spline::NONE);
                return self.literal(apply_one(op, [a, b, c], 0, spline));
            }
            (Operation::Add | Operation::Subtract, [_, Some(0.0), _]) => return a,
            (Operation::Multiply | Operation::Divide, [_, Some(1.0), _]) => return a,
            (Operation::Add, [Some(0.0), ..]) | (Operation::Multiply, [Some(1.0), ..]) => return b,
            (Operation::Multiply, [Some(0.0), ..] | [_, Some(0.0), _]) => return self.literal(0.0),
            (Operation::Subtract, _) if a == b => return self.literal(0.0),
            (Operation::MultiplyAdd, [Some(0.0), ..] | [_, Some(0.0), _]) => return c,
            (Operation::MultiplyAdd, [.., Some(0.0)]) => return self.multiply(a, b),
            (Operation::Select, [.., Some(condition)]) => {
                return if condition == 0.0 { a } else { b };
            }
            (Operation::Select, _) if a == b => return a,
            _ => {}
        }
        let mut reads = self.reads(&operands);
        reads.random |= op == Operation::Random;
        self.intern(Node::Computed(op, operands, spline), reads)
    }

    pub(super) fn intern(&mut self, node: Node, reads: Reads) -> Id {
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push((node, reads));
            Id(self.nodes.len() as u32 - 1)
        })
    }
}

/// What is made of several operations.
impl Graph {
    pub fn times(&mut self, a: Id, factor: f32) -> Id {
        let factor = self.literal(factor);
        self.multiply(a, factor)
    }

    pub fn plus(&mut self, a: Id, number: f32) -> Id {
        let number = self.literal(number);
        self.add(a, number)
    }

    /// 1 - a, which is also the opposite of a condition.
    pub fn complement(&mut self, a: Id) -> Id {
        let one = self.literal(1.0);
        self.subtract(one, a)
    }

    pub fn is_positive(&mut self, a: Id) -> Id {
        let zero = self.literal(0.0);
        self.less(zero, a)
    }

    pub fn within(&mut self, a: Id, low: f32, high: f32) -> Id {
        let (low, high) = (self.literal(low), self.literal(high));
        self.limit(a, low, high)
    }

    pub fn mix(&mut self, a: Id, b: Id, t: Id) -> Id {
        let way = self.subtract(b, a);
        self.multiply_add(way, t, a)
    }

    pub fn cos_turns(&mut self, a: Id) -> Id {
        let ahead = self.plus(a, 0.25);
        self.sin_turns(ahead)
    }

    pub fn dot(&mut self, a: &[Id], b: &[Id]) -> Id {
        let zero = self.literal(0.0);
        a.iter().zip(b).fold(zero, |sum, (&a, &b)| self.multiply_add(a, b, sum))
    }

    pub fn length(&mut self, a: &[Id]) -> Id {
        let squared = self.dot(a, a);
        self.sqrt(squared)
    }

    pub fn cross(&mut self, a: &[Id], b: &[Id]) -> [Id; 3] {
        [(1, 2), (2, 0), (0, 1)].map(|(first, second)| {
            let (ahead, back) =
                (self.multiply(a[first], b[second]), self.multiply(a[second], b[first]));
            self.subtract(ahead, back)
        })
    }

    /// A direction, or with `is_point` a point, taken through a map.
    pub fn mapped(&mut self, map: Map, vector: &[Id], is_point: bool) -> [Id; 3] {
        [0, 1, 2].map(|row| {
            let start =
                if is_point { self.input(Input::Map(map, 3, row)) } else { self.literal(0.0) };
            (0..3).fold(start, |sum, column| {
                let entry = self.input(Input::Map(map, column, row));
                self.multiply_add(vector[column], entry, sum)
            })
        })
    }

    /// The product of two quaternions, each as x, y, z and w.
    pub fn compose(&mut self, a: &[Id], b: &[Id]) -> [Id; 4] {
        let cross = self.cross(a, b);
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let sum = self.multiply_add(a[3], b[axis], cross[axis]);
            self.multiply_add(b[3], a[axis], sum)
        });
        let (product, dot) = (self.multiply(a[3], b[3]), self.dot(&a[..3], &b[..3]));
        [x, y, z, self.subtract(product, dot)]
    }

    /// A whole exponent is exact, and keeps the sign of a negative base. Otherwise such a base counts as zero.
    pub fn pow(&mut self, base: Id, exponent: Id) -> Id {
        let one = self.literal(1.0);
        if let Some(count) = self.value(exponent).filter(|it| it.fract() == 0.0 && it.abs() <= 16.0)
        {
            let product =
                (0..count.abs() as u32).fold(one, |product, _| self.multiply(product, base));
            return if count < 0.0 { self.divide(one, product) } else { product };
        }
        let (log, zero) = (self.log2(base), self.literal(0.0));
        let power = self.multiply(log, exponent);
        let (power, is_positive) = (self.exp2(power), self.is_positive(base));
        let at_zero = self.equal(exponent, zero);
        self.select(at_zero, power, is_positive)
    }

    /// A standard normal value, by the Box–Muller transform of two uniform ones.
    pub fn normal(&mut self, [first, second]: [Id; 2]) -> Id {
        let left = self.complement(first);
        let log = self.log2(left);
        let squared = self.times(log, -2.0 * std::f32::consts::LN_2);
        let (radius, cos) = (self.sqrt(squared), self.cos_turns(second));
        self.multiply(radius, cos)
    }
}
