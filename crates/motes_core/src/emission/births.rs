//! One SIMD vector of newborn particles, as the kernels that give them their values see it.

use bevy_math::Vec3;

use crate::{
    effect::Value,
    formula::Arguments,
    particles::Newborn,
    random::{Channel, RngLanes},
    simd::*,
};

/// What formulas have worked out for each birth of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Given<'a> {
    /// A bit for each argument that has a formula.
    pub bits: u32,
    pub arguments: Arguments<'a>,
}

impl Given<'_> {
    /// Whether a formula gives any of so many arguments, from the `first` on.
    #[inline(always)]
    pub fn has_any(self, first: usize, count: usize) -> bool {
        self.bits >> first & ((1 << count) - 1) != 0
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Births<'a, S: Simd> {
    pub lanes: Lanes<S>,
    pub rng: RngLanes<S>,
    /// One for each lane that is in use.
    pub records: &'a [Newborn],
    pub given: Given<'a>,
}

impl<'a, S: Simd> Births<'a, S> {
    /// Those from `start` on, of an emitter with this seed.
    #[inline(always)]
    pub fn new(simd: S, all: &'a [Newborn], start: usize, seed: u32, given: Given<'a>) -> Self {
        let lanes = Lanes { simd, start, count: width(simd).min(all.len() - start) };
        let records = &all[start..start + lanes.count];
        let seeds = Words::<S>::from_fn(simd, |lane| records[lane.min(records.len() - 1)].seed);
        Self { lanes, rng: RngLanes::new(seed, seeds), records, given }
    }

    /// [`Value::sample`] for each.
    #[inline(always)]
    pub fn draw(&self, value: Value, channel: Channel) -> Floats<S> {
        match value {
            Value::Constant(value) => splat(self.lanes.simd, value),
            Value::Uniform { min, max } => self.rng.unit(channel, 0) * (max - min) + min,
            Value::Normal { .. } => {
                self.each(|lane| [value.sample(self.rng.lane(lane), channel)])[0]
            }
        }
    }

    /// A setting, or else what its formula gives.
    #[inline(always)]
    pub fn number(&self, argument: usize, plain: Floats<S>) -> Floats<S> {
        if self.given.has_any(argument, 1) {
            self.lanes.load(self.given.arguments.column(argument as u32))
        } else {
            plain
        }
    }

    #[inline(always)]
    pub fn vector(&self, first: usize, plain: Vec3s<S>) -> Vec3s<S> {
        Vec3s {
            x: self.number(first, plain.x),
            y: self.number(first + 1, plain.y),
            z: self.number(first + 2, plain.z),
        }
    }

    /// Numbers that are worked out for one birth at a time, from its lane.
    #[inline(always)]
    pub fn each<const N: usize>(&self, numbers: impl Fn(usize) -> [f32; N]) -> [Floats<S>; N] {
        let mut columns = [[0.0; WIDEST]; N];
        for lane in 0..self.lanes.count {
            for (column, number) in columns.iter_mut().zip(numbers(lane)) {
                column[lane] = number;
            }
        }
        let (simd, mut vectors) = (self.lanes.simd, [splat(self.lanes.simd, 0.0); N]);
        for (vector, column) in vectors.iter_mut().zip(&columns) {
            *vector = Floats::<S>::from_slice(simd, &column[..width(simd)]);
        }
        vectors
    }

    #[inline(always)]
    pub fn each_vector(&self, vector: impl Fn(usize) -> Vec3) -> Vec3s<S> {
        let [x, y, z] = self.each(|lane| vector(lane).to_array());
        Vec3s { x, y, z }
    }
}
