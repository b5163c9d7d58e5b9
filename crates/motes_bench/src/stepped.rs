//! A physics engine as a side of a benchmark.

use crate::measure::{Side, milliseconds};

/// Times the step alone, with no game engine round it.
pub struct Stepped<W> {
    pub name: &'static str,
    pub world: W,
    pub step: fn(&mut W),
    pub evidence: fn(&mut W) -> String,
}

impl<W: 'static> Stepped<W> {
    pub fn warmed_up(mut self, seconds: f32) -> Box<dyn Side> {
        (0..(seconds * 60.0) as u32).for_each(|_| (self.step)(&mut self.world));
        Box::new(self)
    }
}

impl<W> Side for Stepped<W> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| (self.step)(&mut self.world))
    }

    fn evidence(&mut self) -> String {
        (self.evidence)(&mut self.world)
    }
}

/// The threads that this machine has.
pub fn threads() -> u32 {
    std::thread::available_parallelism().map_or(1, |it| it.get() as u32)
}
