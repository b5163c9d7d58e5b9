//! The parts of a step that a pool can stop between.

/// A part of a step. These are the six stages, with the end of `Despawn` set apart so that messages
/// and sub-emitters can see the dead before they are gone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Adds the births.
    Spawn,
    /// Changes velocities.
    Force,
    /// Moves particles.
    Integrate,
    /// Sweeps particles against colliders, and applies kill bounds.
    Collide,
    /// Adds the step to each age.
    Age,
    /// Marks the dead.
    Despawn,
    /// Removes the marked dead.
    Remove,
}

impl Phase {
    /// Every phase, in order.
    pub const ALL: [Self; 7] = {
        use Phase::*;
        [Spawn, Force, Integrate, Collide, Age, Despawn, Remove]
    };

    /// The phase after it.
    pub fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

/// A set of phases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Phases(u8);

impl Phases {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// A whole step.
    pub const ALL: Self = Self((1 << Phase::ALL.len()) - 1);

    /// The set of these phases.
    #[inline]
    pub const fn of(phases: &[Phase]) -> Self {
        match phases {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether a phase is in the set.
    #[inline]
    pub fn contains(self, phase: Phase) -> bool {
        self.0 >> phase as u8 & 1 == 1
    }

    /// Its phases, in order.
    pub fn iter(self) -> impl Iterator<Item = Phase> {
        Phase::ALL.into_iter().filter(move |&phase| self.contains(phase))
    }

    /// Those that are not before `first`.
    #[inline]
    pub fn starting_at(self, first: Phase) -> Self {
        Self(self.0 & (u8::MAX << first as u8))
    }

    /// Removes and returns its first phase, and those after it up to the next of `stops`.
    #[inline]
    pub fn take_until(&mut self, stops: Self) -> Self {
        let later_stops = stops.0 & self.0 & self.0.wrapping_sub(1);
        let before_stop = (later_stops & later_stops.wrapping_neg()).wrapping_sub(1);
        let taken = self.0 & before_stop;
        self.0 &= !taken;
        Self(taken)
    }
}

impl std::ops::BitOrAssign for Phases {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[cfg(test)]
mod tests {
    use super::{Phase::*, *};

    #[test]
    fn a_step_is_cut_before_each_stop() {
        let (mut left, stops) = (Phases::ALL, Phases::of(&[Spawn, Integrate, Collide]));
        assert_eq!(left.take_until(stops), Phases::of(&[Spawn, Force]));
        assert_eq!(left.take_until(stops), Phases::of(&[Integrate]));
        assert_eq!(left.take_until(stops), Phases::of(&[Collide, Age, Despawn, Remove]));
        assert!(left.is_empty());
    }
}
