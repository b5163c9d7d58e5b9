//! Limits on an effect as a whole. They are worked out from its numbers, before anything is made.

use std::{collections::HashMap, ops::Add};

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
/// The cells of every picture that is emitted from, which take 12 bytes each.
const MAX_CELLS: u64 = 64_000_000;
/// About 2 GB of spawn events.
const MAX_ALL_EVENTS: u64 = 16_000_000;
/// Plain particles times seconds. It keeps a first frame to some seconds.
const MAX_PREWARM: f64 = 1e8;
/// A birth, an entity or a spawn event costs about as much as this many plain particles.
const EVENT_COST: f64 = 30.0;

/// Whether the limits may depend on the number at `path`. It is true of any that is not listed here.
pub(super) fn depend_on(path: &[Step]) -> bool {
    let is_uncounted_list =
        |list| matches!(list, "preview" | "colliders" | "force_fields" | "structures" | "anchors");
    let is_uncounted_field = |field| {
        matches!(
            field,
            "forces"
                | "air"
                | "kill"
                | "look"
                | "lights"
                | "position"
                | "tilt"
                | "motion"
                | "drivers"
                | "color"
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
        self.settle()?;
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
        Emission::of(self).most_alive(emission)
    }
}

/// What some parts take of each limit.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Load {
    plain: u64,
    heavy: u64,
    cells: u64,
    /// The spawn events that sub-emitters hold beyond their capacities.
    events: u64,
    /// About how many plain particles would cost as much to step.
    step_cost: f64,
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            plain: self.plain + other.plain,
            heavy: self.heavy + other.heavy,
            cells: self.cells + other.cells,
            events: self.events + other.events,
            step_cost: self.step_cost + other.step_cost,
        }
    }
}

impl Load {
    pub(super) fn check(self, prewarm: f32) -> Result<(), EffectError> {
        let alive = self.plain + self.heavy;
        at_most("emitters", alive, MAX_PARTICLES, "particles alive at once (lower a `capacity`)")?;
        let heavy = "that are cloth, `mutual` or entities (lower a `capacity`)";
        at_most("emitters", self.heavy, MAX_HEAVY, heavy)?;
        at_most("emitters", self.cells, MAX_CELLS, "cells in all its pictures (raise a `cell`)")?;
        let events = "events at once for its sub-emitters (lower a `chance`)";
        at_most("emitters", self.events, MAX_ALL_EVENTS, events)?;
        let seconds = MAX_PREWARM / self.step_cost.max(1.0);
        if f64::from(prewarm) > seconds {
            let expected = format!("at most {seconds:.1} s for an effect this large");
            return Err(error("prewarm", Problem::expected(expected, prewarm)));
        }
        Ok(())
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

    /// Its load whatever the other emitters do.
    pub(super) fn most_load(&self, emission: f32) -> Load {
        self.load(emission, f64::MAX, MAX_EVENTS as u64)
    }

    /// Its load, given the births a second of the whole effect, and the spawn events of its parent.
    fn load(&self, emission: f32, all_births: f64, events: u64) -> Load {
        let Emitter { rate, collision, storage, duration, delay, shape, capacity, .. } =
            &self.emitter;
        let alive = self.most_alive(emission);
        let (plain, heavy) = if self.emitter.is_heavy() { (0, alive) } else { (alive, 0) };
        let cells = match shape {
            Shape::Picture(cells) => (cells.fit / cells.cell).ceil().element_product() as u64,
            _ => 0,
        };
        let (events, playing) = match self.parent {
            Parent::None | Parent::Along(_) => (0, 0.0),
            _ => {
                let seconds = delay + if duration.is_finite() { *duration } else { 0.0 };
                (events.saturating_sub((*capacity).into()), all_births * f64::from(seconds))
            }
        };
        let solving = if collision.mutual { collision.substeps } else { 0 };
        let each = f64::from(solving + u32::from(*storage == Storage::Entities));
        let births = (f64::from(rate * emission) / 60.0).min(alive as f64);
        let dear = alive as f64 * each + births + playing.min(MAX_EVENTS as f64);
        Load { plain, heavy, cells, events, step_cost: alive as f64 + EVENT_COST * dear }
    }

    /// The most spawn events that it holds at once, as a sub-emitter of `parent`.
    fn most_events(&self, parent: &Self, emission: f32) -> u64 {
        let chance = self.parent.inheritance().map_or(0.0, |from| from.chance);
        let lasts = Emission::of(&self.emitter).event_duration();
        let lives = lasts / f64::from(parent.emitter.lifetime.most().max(1.0 / 60.0));
        let events = parent.most_alive(emission) as f64 * f64::from(chance) * lives.max(1.0);
        (events as u64).min(MAX_EVENTS as u64)
    }
}

impl EffectCloth {
    pub(super) fn load(&self) -> Load {
        let heavy = self.cloth.shape.vertex_count();
        let step_cost = (heavy * u64::from(self.cloth.substeps) * 3) as f64;
        Load { heavy, step_cost, ..Load::default() }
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

    /// It allocates nothing unless the effect has dozens of sub-emitters.
    pub(super) fn check_size(&self) -> Result<(), EffectError> {
        let births = self.emitters.iter().map(|part| f64::from(part.emitter.rate * self.emission));
        let all_births = births.sum();
        let mut load =
            self.load_with(|part| part.load(self.emission, all_births, MAX_EVENTS as u64));
        if load.events > MAX_ALL_EVENTS {
            let by_name: HashMap<_, _> =
                self.emitters.iter().map(|part| (&part.placement.name, part)).collect();
            load = self.load_with(|part| {
                let parent = part.parent.inheritance().and_then(|from| by_name.get(&from.emitter));
                let events = parent.map_or(0, |parent| part.most_events(parent, self.emission));
                part.load(self.emission, all_births, events)
            });
        }
        load.check(self.prewarm)
    }

    /// At least its load. Each part's share depends on that part alone.
    pub(super) fn most_load(&self) -> Load {
        self.load_with(|part| part.most_load(self.emission))
    }

    fn load_with(&self, of_emitter: impl Fn(&EffectEmitter) -> Load) -> Load {
        let cloths = self.cloths.iter().map(EffectCloth::load);
        self.emitters.iter().map(of_emitter).chain(cloths).fold(Load::default(), Load::add)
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
