//! A value in a formula: a number, a condition, or a vector of either.

use std::fmt;

use smallvec::SmallVec;

use super::graph::{Graph, Id};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Operand {
    /// From one to four.
    pub parts: SmallVec<[Id; 4]>,
    /// Whether each part is 1 for true or 0 for false.
    pub is_condition: bool,
}

impl Operand {
    pub fn numbers(parts: impl IntoIterator<Item = Id>) -> Self {
        Self { parts: parts.into_iter().collect(), is_condition: false }
    }

    pub(super) fn into_condition(self) -> Self {
        Self { is_condition: true, ..self }
    }

    pub fn width(&self) -> usize {
        self.parts.len()
    }

    /// One of its parts. A single number stands for them all.
    pub fn part(&self, nth: usize) -> Id {
        self.parts[nth.min(self.width() - 1)]
    }

    /// Its numbers, for a place that takes `width` of them. A single one fills a vector, and a
    /// colour may leave out its alpha.
    pub fn fitted(&self, graph: &mut Graph, width: usize) -> Result<Self, String> {
        let opaque = graph.literal(1.0);
        match (self.width(), width) {
            _ if self.is_condition => Err(Self::NOT_A_NUMBER.into()),
            (1 | 3, 4) => Ok(Self::numbers([self.part(0), self.part(1), self.part(2), opaque])),
            (own, _) if own == width || own == 1 => {
                Ok(Self::numbers((0..width).map(|it| self.part(it))))
            }
            (_, 1) => {
                Err(format!("expected a number, found {self}; take its `.x` or its `length()`"))
            }
            _ => Err(format!("expected a vec{width}, found {self}")),
        }
    }

    pub(super) const NOT_A_NUMBER: &str =
        "expected a number, found a condition; write `select(if_false, if_true, condition)`";

    /// The width that some operands share, where single numbers go with any.
    pub(super) fn common_width(operands: &[Self]) -> Result<usize, String> {
        let widest = operands.iter().map(Self::width).max().unwrap_or(1);
        match operands.iter().find(|it| it.width() != 1 && it.width() != widest) {
            Some(other) => Err(format!("{other} does not go with a vec{widest}")),
            None => Ok(widest),
        }
    }

    /// Applies a function of up to three numbers to each component of the operands.
    pub(super) fn map(
        operands: &[Self],
        mut each: impl FnMut([Id; 3]) -> Id,
    ) -> Result<Self, String> {
        let width = Self::common_width(operands)?;
        let operand = |nth: usize| operands.get(nth).unwrap_or(&operands[0]);
        Ok(Self::numbers((0..width).map(|part| each([0, 1, 2].map(|nth| operand(nth).part(part))))))
    }

    /// The indices of the components that some letters name, as in `.xz` or `.rgb`.
    pub(super) fn swizzle(&self, letters: &str) -> Result<SmallVec<[usize; 4]>, String> {
        let index =
            |letter| "xyzw".find(letter).or("rgba".find(letter)).filter(|&it| it < self.width());
        let indices: Option<SmallVec<_>> = letters.chars().map(index).collect();
        indices
            .filter(|it| it.len() <= 4 && self.width() > 1)
            .ok_or_else(|| format!("{self} has no `.{letters}`"))
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.width(), self.is_condition) {
            (1, false) => f.write_str("a number"),
            (1, true) => f.write_str("a condition"),
            (width, _) => write!(f, "a vec{width}"),
        }
    }
}
