//! The registers through which a formula reads and writes a particle.

use std::ops::Range;

use crate::particles::Attribute;

/// The most numbers that formulas can hand to one module.
pub const MAX_ARGUMENTS: usize = 16;

macro_rules! slots {
    ($($(#[$doc:meta])* $name:ident $(= $attribute:ident)? $([$width:expr])?,)+) => {
        /// Some consecutive registers that hold one thing about a particle.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[allow(missing_docs, reason = "most are named for their attribute")]
        pub enum Slot { $($(#[$doc])* $name,)+ }

        impl Slot {
            /// Every slot, in the order of the registers.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// The attribute that it is a plain copy of.
            pub const fn attribute(self) -> Option<Attribute> {
                match self { $(Self::$name => slots!(@attribute $($attribute)?),)+ }
            }

            const fn width(self) -> usize {
                match self { $(Self::$name => $(Attribute::$attribute.element().words())? $($width)?,)+ }
            }
        }
    };
    (@attribute) => { None };
    (@attribute $attribute:ident) => { Some(Attribute::$attribute) };
}

slots! {
    Position = Position,
    /// Under a force, the velocity from before all forces.
    Velocity = Velocity,
    Previous = Previous,
    /// It is 0 for a newborn that has not aged yet.
    Age = Age,
    Lifetime = Lifetime,
    Size = Size,
    Rotation = Rotation,
    Spin = Spin,
    Scale = Scale,
    Swell = Swell,
    Hue = Hue,
    Shade = Shade,
    Orientation = Orientation,
    AngularVelocity = AngularVelocity,
    SizeFactor = SizeFactor,
    Restitution = Restitution,
    Friction = Friction,
    Custom = Custom,
    MoreCustom = MoreCustom,
    /// In sRGB, from 0 to 1.
    Color[4],
    /// The colour that it took from its origin.
    Tint[4],
    /// What its mirror multiplies an axis of turning by.
    Mirror[3],
    /// For a newborn, its position and then its velocity in the world. Its own two slots are then in
    /// the frame that it was born in.
    World[6],
    /// The low 24 bits of its key.
    Key[1],
    /// The fraction of the step that it lives through.
    Share[1],
    /// For a newborn, the seconds since its emission, its loop or its spawn event began.
    CycleTime[1],
    /// Out of the surface that it has hit in this step, in the world, or else zero.
    Normal[3],
    /// How fast it closed on that surface.
    HitSpeed[1],
    /// What formulas hand to a module.
    Argument[MAX_ARGUMENTS],
}

/// The first register of each slot, and then the first that is in none.
const FIRST: [usize; Slot::ALL.len() + 1] = {
    let (mut first, mut nth) = ([0; Slot::ALL.len() + 1], 0);
    while nth < Slot::ALL.len() {
        first[nth + 1] = first[nth] + Slot::ALL[nth].width();
        nth += 1;
    }
    first
};

impl Slot {
    /// The first register that is in no slot.
    pub(super) const END: usize = FIRST[Self::ALL.len()];

    /// Its registers.
    pub const fn registers(self) -> Range<usize> {
        FIRST[self as usize]..FIRST[self as usize + 1]
    }

    /// A bit for each of its registers.
    pub(super) const fn mask(self) -> u128 {
        ((1 << self.width()) - 1) << FIRST[self as usize]
    }

    /// The slot of a register, and which of its words that is.
    pub(super) fn of(register: usize) -> (Self, usize) {
        let nth = FIRST.partition_point(|&first| first <= register) - 1;
        (Self::ALL[nth], register - FIRST[nth])
    }
}
