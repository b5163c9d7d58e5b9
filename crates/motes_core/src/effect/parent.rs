//! Sub-emitters: emitters whose particles come from another emitter's particles.

use super::{EffectEmitter, Emitter};
use crate::{
    EffectError, Problem,
    setting::{Quantity, Step},
};

choice! {
    /// Makes an emitter a sub-emitter: it emits from the particles of another emitter of its
    /// effect, and not from its own place.
    pub enum Parent {
        /// It is no sub-emitter.
        None,
        /// It plays once where each of those particles is born.
        OnBirth(Inheritance),
        /// It plays once where each dies.
        OnDeath(Inheritance),
        /// It plays once where each hits a collider.
        OnHit(Inheritance),
        /// Each emits its `rate` and `per_distance` as it flies. With a `Ribbon` look, that is a
        /// trail for each.
        Along(Inheritance),
    } = Self::None
}

settings! {
    /// Whose particles a sub-emitter emits from, and what it takes from them. Its own
    /// `inherit_velocity` takes their velocity.
    pub struct Inheritance {
        /// The name of the parent emitter.
        emitter: String = String::new(),
        /// The part of the parent's particles, or of their hits, that emit.
        chance: f32 = 1.0 => Quantity::FRACTION,
        /// Whether the parent particle's colour at birth multiplies the colour.
        color: bool = false,
        /// Whether the parent particle's size multiplies the size.
        size: bool = false,
        /// Which way the sub-emitter's +y points.
        align: Align = Align::Hit,
    }
}

choice! {
    /// Which way a sub-emitter's +y points. Its `position` and `tilt` apply from there.
    #[derive(Copy, Eq)]
    pub enum Align {
        /// Out of the surface that the parent particle hit. Without a hit, as the effect's does.
        Hit,
        /// Along the parent particle's velocity.
        Velocity,
        /// As the effect's does.
        Effect,
    } = Self::Hit
}

impl Parent {
    /// The longest line of sub-emitters below an emitter.
    pub const MAX_DEPTH: usize = 8;

    /// What is inherited, and from whom.
    pub fn inheritance(&self) -> Option<&Inheritance> {
        match self {
            Self::None => None,
            Self::OnBirth(from) | Self::OnDeath(from) | Self::OnHit(from) | Self::Along(from) => {
                Some(from)
            }
        }
    }

    /// Refuses emission that this kind of sub-emitter would ignore.
    pub(super) fn suits(&self, emitter: &Emitter) -> Result<(), Problem> {
        let endless = emitter.duration.is_infinite();
        let (expected, found) = match self {
            Self::None => return Ok(()),
            Self::Along(_) if emitter.keep_alive.count > 0 => {
                ("a `rate` or `per_distance`", "`keep_alive`")
            }
            _ if emitter.keep_alive.count > 0 => ("`bursts` or a `rate`", "`keep_alive`"),
            _ if emitter.looping => ("no loop", "`looping`"),
            Self::Along(_) if emitter.bursts.is_empty() => return Ok(()),
            Self::Along(_) => ("a `rate` or `per_distance` with `Along`", "`bursts`"),
            _ if emitter.per_distance > 0.0 => ("`Along` with `per_distance`", "another parent"),
            _ if endless && emitter.rate > 0.0 => ("a `duration` for the `rate`", "none"),
            _ if endless && emitter.bursts.is_empty() => ("`bursts`", "none"),
            _ => return Ok(()),
        };
        Err(Problem::expected(format!("{expected} in a sub-emitter"), found))
    }
}

/// Checks that each parent exists, and that no emitter descends from itself.
pub(super) fn check_families(emitters: &[EffectEmitter]) -> Result<(), EffectError> {
    let error = |index: usize, problem| {
        let path = [Step::Field("emitters"), Step::Index(index), Step::Field("parent")];
        EffectError::new(path.into(), problem)
    };
    let names = || emitters.iter().map(|part| part.placement.name.as_str());
    let mut parents = Vec::new();
    for (index, part) in emitters.iter().enumerate() {
        let find = |from: &Inheritance| {
            let unknown = || error(index, Problem::unknown("emitter", &from.emitter, names()));
            names().position(|name| name == from.emitter).ok_or_else(unknown)
        };
        parents.push(part.parent.inheritance().map(find).transpose()?);
    }

    let line = |index: usize| std::iter::successors(Some(index), |&index| parents[index]);
    for index in 0..emitters.len() {
        if let Some(length) = line(index).skip(1).take(emitters.len()).position(|i| i == index) {
            let cycle = line(index).take(length + 2).map(|i| emitters[i].placement.name.clone());
            return Err(error(index, Problem::Cycle(cycle.collect())));
        }
    }
    match (0..emitters.len()).find(|&index| line(index).nth(Parent::MAX_DEPTH + 1).is_some()) {
        Some(index) => {
            let expected = format!("at most {} generations of sub-emitters", Parent::MAX_DEPTH);
            Err(error(index, Problem::expected(expected, line(index).count() - 1)))
        }
        None => Ok(()),
    }
}
