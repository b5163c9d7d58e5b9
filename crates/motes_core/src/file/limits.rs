//! Limits on an effect as a whole. They are worked out from its numbers, before anything is made.

use crate::{
    effect::{Cloth, Effect, EffectCloth, EffectEmitter, Emitter, Parent, Shape, Storage},
    emission::{Emission, MAX_EVENTS},
    format::{self, EffectError, FieldPath, Problem, Step},
};

/// About 2 GB of plain particles.
const MAX_PARTICLES: u64 = 32_000_000;
/// Those of cloth, those that hit each other and those that are entities take about 1 kB each,
/// and balls in a heap more.
const MAX_HEAVY: u64 = 2_000_000;
/// Plain particles times seconds. It keeps a first frame to some seconds.
const MAX_PREWARM: f64 = 1e8;
/// A birth, an entity or a spawn event costs about as much as this many plain particles.
const EVENT_COST: f64 = 30.0;

/// Whether the limits may depend on the number at `path`. It is true of any that is not listed here.
pub(super) fn depend_on(path: &[Step]) -> bool {
    let is_uncounted_list =
        |list| matches!(list, "preview" | "colliders" | "force_fields" | "structures");
    let is_uncounted_field = |field| {
        matches!(
            field,
            "forces" | "air" | "kill" | "look" | "lights" | "position" | "tilt" | "motion"
        )
    };
    match *path {
        [Step::Field(list), ..] if is_uncounted_list(list) => false,
        [_, _, Step::Field(field), ..] => !is_uncounted_field(field),
        _ => true,
    }
}

#[doc(hidden)]
impl Emitter {
    /// Checks settings that come from code as a file's emitter is checked: each field, and the limits.
    pub fn validate(&mut self) -> Result<(), EffectError> {
        format::validate(self)?;
        let heavy = if self.is_heavy() { self.most_alive(1.0) } else { 0 };
        at_most("capacity", heavy, MAX_HEAVY, "particles that are `mutual` or entities")
    }

    /// The most particles that its pool may hold. Births beyond that are dropped.
    ///
    /// A check sees neither bursts that a game asks for, nor modifiers, nor the length of a step. This
    /// holds the limit whatever those are.
    pub fn max_particles(&self) -> u32 {
        if self.is_heavy() { self.capacity.min(MAX_HEAVY as u32) } else { self.capacity }
    }

    fn is_heavy(&self) -> bool {
        self.collision.mutual || self.storage == Storage::Entities
    }

    /// What depends on a path or a picture is taken to fill the capacity.
    fn most_alive(&self, emission: f32) -> u64 {
        if self.per_distance > 0.0 || matches!(self.shape, Shape::Picture(_)) {
            return self.capacity.into();
        }
        Emission { settings: self, cells: 1 }.most_alive(emission)
    }
}

impl EffectEmitter {
    /// A sub-emitter is taken to fill its capacity.
    fn most_alive(&self, emission: f32) -> u64 {
        match self.parent {
            Parent::None => self.emitter.most_alive(emission),
            _ => self.emitter.capacity.into(),
        }
    }
}

impl Effect {
    /// Comes before the check of each cloth, which lays it out.
    pub(super) fn check_cloths(&self) -> Result<(), EffectError> {
        // One that is too large by itself is left to its own check, which names the field.
        let counts = self
            .cloths
            .iter()
            .map(|part| part.cloth.shape.vertex_count().min(Cloth::MAX_PARTICLES));
        at_most("cloths", counts.sum(), MAX_HEAVY, "particles in all its cloths")
    }

    pub(super) fn check_size(&self) -> Result<(), EffectError> {
        let mut heavy: u64 = self.cloths.iter().map(|part| part.cloth.shape.vertex_count()).sum();
        let mut plain = 0;
        for part in &self.emitters {
            let total = if part.emitter.is_heavy() { &mut heavy } else { &mut plain };
            *total += part.most_alive(self.emission);
        }
        at_most(
            "emitters",
            plain + heavy,
            MAX_PARTICLES,
            "particles alive at once (lower a `capacity`)",
        )?;
        at_most(
            "emitters",
            heavy,
            MAX_HEAVY,
            "that are cloth, `mutual` or entities (lower a `capacity`)",
        )?;
        let seconds = MAX_PREWARM / self.step_cost().max(1.0);
        if f64::from(self.prewarm) > seconds {
            let expected = format!("at most {seconds:.1} s for an effect this large");
            return Err(error("prewarm", Problem::expected(expected, self.prewarm)));
        }
        Ok(())
    }

    /// About how many plain particles would cost as much to step.
    fn step_cost(&self) -> f64 {
        let births = |part: &EffectEmitter| f64::from(part.emitter.rate * self.emission);
        let all_births: f64 = self.emitters.iter().map(births).sum();
        let of_emitter = |part: &EffectEmitter| {
            let Emitter { collision, storage, duration, delay, .. } = &part.emitter;
            let alive = part.most_alive(self.emission) as f64;
            let solving = if collision.mutual { collision.substeps } else { 0 };
            let each = f64::from(solving + u32::from(*storage == Storage::Entities));
            let playing = match part.parent {
                Parent::None | Parent::Along(_) => 0.0,
                _ => {
                    all_births
                        * f64::from(delay + if duration.is_finite() { *duration } else { 0.0 })
                }
            };
            let events =
                alive * each + (births(part) / 60.0).min(alive) + playing.min(MAX_EVENTS as f64);
            alive + EVENT_COST * events
        };
        let of_cloth = |part: &EffectCloth| {
            (part.cloth.shape.vertex_count() * u64::from(part.cloth.substeps) * 3) as f64
        };
        self.emitters.iter().map(of_emitter).chain(self.cloths.iter().map(of_cloth)).sum()
    }
}

fn at_most(field: &'static str, count: u64, most: u64, what: &str) -> Result<(), EffectError> {
    if count <= most {
        return Ok(());
    }
    Err(error(
        field,
        Problem::expected(format!("at most {} million {what}", most / 1_000_000), count),
    ))
}

fn error(field: &'static str, problem: Problem) -> EffectError {
    EffectError::new(FieldPath::from([Step::Field(field)]), problem)
}
