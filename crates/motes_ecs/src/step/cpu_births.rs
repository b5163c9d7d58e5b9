//! Lists the births of a pool on the CPU.

use motes_core::{
    emission::{ParentContext, SpawnInputs},
    particles::Particles,
    step::StepContext,
};

use crate::{
    pool::{Births, BudgetClass, EmitterState},
    scene::Viewers,
};

impl Births {
    /// Starts a step with none.
    pub fn begin(&mut self, emitter: Option<&EmitterState>) {
        self.class = match emitter {
            None => BudgetClass::Passive,
            Some(emitter) if emitter.gpu.is_some() => {
                BudgetClass::Gpu { priority: emitter.priority }
            }
            Some(emitter) => {
                BudgetClass::Cpu { priority: emitter.priority, is_heavy: emitter.is_heavy() }
            }
        };
        self.batches.clear();
        (self.count, self.replacements, self.dropped) = (0, 0, 0);
    }

    /// Lists them, once in a step.
    pub fn list(
        &mut self,
        emitter: &mut EmitterState,
        particles: &mut Particles,
        step: &StepContext,
        source: BirthSource,
        viewers: &Viewers,
    ) {
        let population = emitter.population(particles, step);
        let (emitting, parent) = match source {
            BirthSource::Own => (emitter.is_emitting, None),
            BirthSource::Parent(parent) => (false, parent),
        };
        let inputs = SpawnInputs {
            emitting,
            emission: emitter.emission_factor,
            viewers: &viewers.0,
            parent,
            population: Some(population),
        };
        let dropped_before = particles.tally().dropped;
        emitter.list_births(step, &inputs, particles, &mut self.batches);

        let wanted = self.batches.iter().map(|it| it.times.count).fold(0, u64::saturating_add);
        let room = (emitter.settings().max_particles() as usize + population.dying)
            .saturating_sub(population.alive);
        self.count = wanted.min(room as u64) as usize;
        self.replacements = population.dying;
        self.dropped =
            (wanted - self.count as u64).saturating_add(particles.tally().dropped - dropped_before);
    }
}

/// Where an emitter's particles are born, beside those of its spawn events.
pub(crate) enum BirthSource<'a> {
    Own,
    /// It is `None` while the parent is disabled or gone.
    Parent(Option<ParentContext<'a>>),
}
