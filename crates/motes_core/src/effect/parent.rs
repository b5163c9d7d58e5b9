//! Sub-emitters: emitters whose particles come from another emitter's particles.

use crate::format::Quantity;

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
        /// Whether those two are taken as the parent particle is drawn at that moment, with its
        /// `color_over_life` and `size_over_life`.
        over_life: bool = false,
        /// Whether each of its `attributes` starts as the parent particle's of the same name.
        attributes: bool = true,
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
}
