//! A Rapier world as a side of a benchmark.

use rapier3d::prelude::PhysicsWorld;

use crate::measure::{Side, milliseconds};

/// Times the step alone, with no engine round it.
pub struct Rapier {
    world: PhysicsWorld,
    evidence: fn(&mut PhysicsWorld) -> String,
}

impl Rapier {
    pub fn new(
        mut world: PhysicsWorld,
        warm_up: f32,
        evidence: fn(&mut PhysicsWorld) -> String,
    ) -> Self {
        (0..(warm_up * 60.0) as u32).for_each(|_| world.step());
        Self { world, evidence }
    }
}

impl Side for Rapier {
    fn name(&self) -> &'static str {
        "rapier3d"
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| self.world.step())
    }

    fn evidence(&mut self) -> String {
        (self.evidence)(&mut self.world)
    }
}
