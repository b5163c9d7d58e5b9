//! One playing of an effect, and the record from which a copy of the effect plays it again.

use bevy::prelude::*;
use motes_core::effect::{Effect, Emitter};

/// A replay simulates at least so many seconds at each end, for cloth to settle.
const LEAST_MEMORY: f64 = 5.0;
const MOST_MEMORY: f64 = 30.0;

/// One playing of an effect, from time 0.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Playthrough {
    /// Tells a pool that this is not the run that it was in.
    pub id: u64,
    pub seed: u64,
    pub chosen_seed: Option<u64>,
    pub time: f64,
    /// The time that a prewarm or a seek takes it to.
    pub goal: f64,
    /// Whether it is on its way there unseen, over as many frames as that takes.
    pub is_prewarming: bool,
    /// The times between which a long replay simulates nothing.
    pub gap: Option<(f64, f64)>,
    /// The last time at which it was not stopped. A replay knows it in advance.
    pub emitted_until: f64,
    pub finished: bool,
}

/// How far a playthrough has come. It is what a save or a clone keeps of it.
#[derive(Debug, Clone, Copy, PartialEq, Reflect)]
pub(crate) struct Bookmark {
    /// A clone has none, and takes its own.
    pub seed: Option<u64>,
    pub chosen_seed: Option<u64>,
    pub time: f64,
    pub emitted_until: f64,
    pub finished: bool,
}

impl Playthrough {
    pub fn bookmark(&self) -> Bookmark {
        let Self { seed, chosen_seed, emitted_until, finished, .. } = *self;
        let time = if self.is_prewarming { self.goal } else { self.time };
        Bookmark { seed: Some(seed), chosen_seed, time, emitted_until, finished }
    }

    /// Sets out from time 0 for a bookmark. `memory` is how long the effect's particles live.
    ///
    /// The start makes what lives for ever, and the end all that is mortal and still alive. What lies
    /// between leaves no trace, so a replay costs the same after a minute as after an hour.
    pub fn replaying(self, bookmark: Bookmark, memory: f64) -> Self {
        let Bookmark { seed, time: goal, emitted_until, finished, .. } = bookmark;
        let seed = self.chosen_seed.or(seed).unwrap_or(self.seed);
        // A save is a file, and may hold anything.
        let goal = if (0.0..1e9).contains(&goal) { goal } else { 0.0 };
        let memory = memory.clamp(LEAST_MEMORY, MOST_MEMORY);
        let gap = (goal > 2.0 * memory).then_some((memory, goal - memory));
        let time = if finished { goal } else { 0.0 };
        Self { seed, time, goal, is_prewarming: !finished, gap, emitted_until, finished, ..self }
    }

    /// Jumps over the gap, if it has come to it.
    pub fn skip_gap(&mut self) {
        let time = self.time;
        if let Some((_, end)) = self.gap.take_if(|(start, _)| time >= *start) {
            self.time = time.max(end);
        }
    }
}

/// The most seconds from a birth in an effect to the death of its last mortal descendant.
pub(crate) fn memory_of(effect: &Effect) -> f64 {
    let mut generations = [0.0; 16];
    for part in &effect.emitters {
        if let Some(longest) = generations.get_mut(effect.generation_of(part)) {
            *longest = f64::max(*longest, mortal_life(&part.emitter));
        }
    }
    generations.iter().sum()
}

/// The longest life of an emitter's particles, or 0 if they live for ever.
pub(super) fn mortal_life(emitter: &Emitter) -> f64 {
    let life = emitter.lifetime.most();
    if life.is_finite() { life.into() } else { 0.0 }
}
