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

    /// A name that is none of those `known`. One from another language is told how it is written here.
    pub fn unknown<'a>(
        at: usize,
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let advice = match name {
            "if" | "for" | "while" | "loop" => {
                "there are no branches or loops; write `select(if_false, if_true, condition)`"
            }
            "lerp" => "write `mix(from, to, amount)`",
            "mod" | "fmod" => "write a remainder as `x % y`",
            "alpha" => "write `color.a`",
            "rand" | "randf" => "write `random`, which is from 0 to 1",
            _ => return Self { at, problem: Problem::unknown(kind, name, known) },
        };
        Self::new(at, advice)
    }
}
