//! What is wrong with a formula.

use crate::format::Problem;

/// A problem, and the byte at which it is.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub at: usize,
    pub problem: Problem,
}

impl Mistake {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, problem: Problem::Formula(message.into()) }
    }
}
