//! Writes the code of formulas, as `machine.wgsl` reads it.

use motes_core::{
    formula::{Code, Input, Operation, SplineSpan},
    script::Inputs,
};
use motes_ecs::StepInputs;

use super::writer::ParameterWriter;
use crate::layout::{Script, Scripts, Span, Words};

impl ParameterWriter<'_> {
    /// Returns the address of an emitter's [`Scripts`], if it has any.
    pub(super) fn scripts(&mut self, inputs: &StepInputs) -> Option<u32> {
        let behavior = inputs.emitter.behavior();
        let (scripts, read) = (behavior.scripts?, behavior.inputs(inputs.step)?);
        let [launch, birth, hit, step] =
            [&scripts.launch, &scripts.birth, &scripts.hit, &scripts.step]
                .map(|code| code.as_ref().map(|code| self.script(code, &read)));
        let inherited =
            self.pass.list(behavior.variations.inherited.map(|word| word.map(u32::from))).start;
        let (given, cycle_time) =
            (scripts.launch.as_ref().map_or(0, Code::given), read.get(Input::CycleTime));
        Some(self.pass.push(Scripts { launch, given, birth, hit, step, inherited, cycle_time }))
    }

    /// Returns the address of a [`Script`]. Instances of one effect share all of it but its numbers.
    pub(super) fn script(&mut self, code: &Code, inputs: &Inputs) -> u32 {
        let key = std::ptr::from_ref(code).addr();
        let shared = self.scratch.codes.get(&key).copied().unwrap_or_else(|| self.code(code));
        self.scratch.codes.insert(key, shared);
        let numbers = self.pass.list(code.numbers(&|input| inputs.get(input))).start;
        self.pass.push(Script { numbers, ..shared })
    }

    fn code(&mut self, code: &Code) -> Script {
        let spans_of = |instruction| code.spline_of(instruction).spans();
        let spans = self.pass.list(code.instructions().iter().flat_map(spans_of).copied()).start;
        let mut next_span = 0;
        let words = code.instructions().iter().flat_map(|it| {
            let [a, mut b, mut c] = it.operands;
            if it.op == Operation::Curve {
                (b, c) = (next_span * SplineSpan::COUNT, spans_of(it).len());
                next_span += c;
            }
            [it.op as usize | it.target << 8 | a << 16, b | c << 16].map(|word| word as u32)
        });
        let start = self.pass.list(words).start;
        Script {
            instructions: Span { start, count: code.instructions().len() as u32 },
            numbers: 0,
            spans,
        }
    }
}
