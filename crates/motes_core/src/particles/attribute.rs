//! The attribute table. The columns, their views, and the GPU's particle are all made from it.

use std::ops::{BitOr, BitOrAssign};

/// Calls a macro with the table. A row is `field: Variant(Element), Presence, Initial;`.
///
/// The order is that of the columns, and so of `Particles::state_hash`: add new rows at the end. Those
/// after `extras` hold floats that few pools store, and cost the others nothing.
macro_rules! attribute_table {
    ($with:ident) => {
        $with! {
            /// x, y and z, in units.
            pub position: Position(Vec3), Always, Zero;
            /// x, y and z, in units a second. A force adds its acceleration times `dt` to it.
            pub velocity: Velocity(Vec3), Always, Zero;
            /// Seconds since birth.
            pub age: Age(Float), Always, Zero;
            /// The age at which a particle dies. Set it to 0 to kill the particle in this step.
            pub lifetime: Lifetime(Float), Always, Zero;
            /// The diameter, before `size_over_life`.
            pub size: Size(Float), Always, Zero;
            /// The number of a particle's birth, counted from 0. It identifies the particle.
            pub key: Key(Id), Always, Zero;
            /// The colour, before `color_over_life`. Empty while all share one: see
            /// [`Columns::color_of`] and [`Particles::use_colors`](super::Particles::use_colors).
            pub color: Color(Color), OnceNeeded, SharedColor;
            /// In radians, anticlockwise. Empty while nothing turns: see
            /// [`Particles::use_rotation`](super::Particles::use_rotation).
            pub rotation: Rotation(Float), OnceNeeded, Zero;
            /// In radians a second. Empty while `rotation` is.
            pub spin: Spin(Float), OnceNeeded, Zero;
            /// The point that a particle wanders about.
            pub(crate) home: Home(Vec3), WhileNeeded, CopyOf(Position);
            /// The position at the start of the last step. Once a particle has bounced or been
            /// solved, its velocity no longer tells that. From `Force` to `Integrate` it holds how far
            /// a free particle has moved since.
            pub(crate) previous: Previous(Vec3), WhileNeeded, CopyOf(Position);
            /// What seeds a particle's random values, where its key cannot: a sub-emitted
            /// particle's comes from its parent's.
            pub(crate) seed: Seed(Word), OnceNeeded, CopyOf(Key);
            /// The ribbon that a particle belongs to.
            #[doc(hidden)]
            pub strand: Strand(Word), WhileNeeded, Zero;
            /// How far a particle has travelled, for sub-emitters that emit by distance.
            pub(crate) distance: Distance(Float), OnceNeeded, Zero;
            /// The emitter's +y at a particle's birth, for looks that lie on a surface.
            pub(crate) up: Up(Vec3), WhileNeeded, Zero;
            /// For looks that face along it: the velocity, or a trace of the last one if a particle
            /// has stopped or is stuck.
            pub(crate) heading: Heading(Vec3), WhileNeeded, CopyOf(Velocity);
            /// The axes along which the emitter was mirrored at a particle's birth, as `mirror_bits`
            /// has them.
            pub(crate) mirror: Mirror(Word), WhileNeeded, Zero;
            /// The colour that a particle took from its origin, with its bits inverted.
            pub(crate) tint: Tint(Word), OnceNeeded, Zero;

            [extras]
            /// The part of the velocity that `Velocity`, `Orbit` and `Radial` have given in the last step.
            carried: Carried(Vec3), WhileNeeded, Zero;
            /// Multiplies the drawn size along each of its own axes.
            scale: Scale(Vec3), WhileNeeded, One;
            /// Multiplies the drawn size, for a `size_over_life` that differs from particle to particle.
            swell: Swell(Float), WhileNeeded, One;
            /// Multiplies the drawn colour, in sRGB, likewise for `color_over_life`.
            shade: Shade(Vec4), WhileNeeded, One;
            /// The degrees by which the drawn colour's hue is turned.
            hue: Hue(Float), WhileNeeded, Zero;
            /// A quaternion. On the GPU, a spawn event has the rotation of its origin here.
            orientation: Orientation(Vec4), WhileNeeded, Identity;
            /// In degrees a second, about its own axes.
            angular_velocity: AngularVelocity(Vec3), WhileNeeded, Zero;
            /// What its emitter's scale and its parent multiplied its size by at its birth.
            size_factor: SizeFactor(Float), WhileNeeded, One;
            /// Its own, in place of its emitter's.
            restitution: Restitution(Float), WhileNeeded, Zero;
            /// Likewise.
            friction: Friction(Float), WhileNeeded, Zero;
            /// The first four words of the attributes that its emitter declares.
            custom: Custom(Vec4), WhileNeeded, Zero;
            /// The other four.
            more_custom: MoreCustom(Vec4), WhileNeeded, Zero;
        }
    };
}
pub(super) use attribute_table;

/// What an attribute holds for each particle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Element {
    /// An `f32`.
    Float,
    /// Three `f32`s, with a column for each axis.
    Vec3,
    /// Four, likewise.
    Vec4,
    /// A `u32`.
    Word,
    /// A `u32` that only the pool writes.
    Id,
    /// An `Rgba8`.
    Color,
}

impl Element {
    /// How many 32-bit words it takes.
    pub const fn words(self) -> usize {
        match self {
            Self::Vec3 => 3,
            Self::Vec4 => 4,
            Self::Float | Self::Word | Self::Id | Self::Color => 1,
        }
    }
}

/// When a pool stores an attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// Every pool does.
    Always,
    /// From when something first needs it, since its values could not be found again.
    OnceNeeded,
    /// Only while something needs it.
    WhileNeeded,
}

/// An attribute's value for the particles that are alive when their pool starts to store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Initial {
    /// All bits zero.
    Zero,
    /// 1 in each word.
    One,
    /// The quaternion that turns nothing.
    Identity,
    /// The colour that the pool's particles share.
    SharedColor,
    /// The value of an attribute that every pool has.
    CopyOf(Attribute),
}

struct Row {
    name: &'static str,
    element: Element,
    presence: Presence,
    initial: Initial,
}

macro_rules! declare_attributes {
    ($(
        $(#[$doc:meta])+
        $visibility:vis $field:ident: $name:ident($element:ident), $presence:ident, $initial:ident $(($source:ident))?;
    )+ [extras] $(
        $(#[$extra_doc:meta])+
        $extra_field:ident: $extra:ident($extra_element:ident), $extra_presence:ident, $extra_initial:ident;
    )+) => {
        /// Something that is stored for each particle. Its field in `Columns` describes it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Attribute {
            $(#[doc = concat!("`", stringify!($field), "`")] $name,)+
            $($(#[$extra_doc])+ $extra,)+
        }

        impl Attribute {
            /// Every attribute, in the order of the columns.
            pub const ALL: &[Self] = &[$(Self::$name,)+ $(Self::$extra,)+];
        }

        const ROWS: &[Row] = &[$(Row {
            name: stringify!($field),
            element: Element::$element,
            presence: Presence::$presence,
            initial: Initial::$initial $((Attribute::$source))?,
        },)+ $(Row {
            name: stringify!($extra_field),
            element: Element::$extra_element,
            presence: Presence::$extra_presence,
            initial: Initial::$extra_initial,
        },)+];

        /// How many attributes come before the extras.
        const USUAL: usize = [$(Attribute::$name),+].len();
    };
}

attribute_table!(declare_attributes);

/// For each extra attribute, how many words those before it take. After them is the total.
const EXTRA_WORDS_BEFORE: [usize; ROWS.len() - USUAL + 1] = {
    let mut firsts = [0; ROWS.len() - USUAL + 1];
    let mut row = 0;
    while USUAL + row < ROWS.len() {
        firsts[row + 1] = firsts[row] + ROWS[USUAL + row].element.words();
        row += 1;
    }
    firsts
};

/// How many columns the extras take in all.
pub(super) const EXTRA_COLUMNS: usize = EXTRA_WORDS_BEFORE[ROWS.len() - USUAL];

impl Attribute {
    /// Its field's name, in Rust and in WGSL.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// What it holds.
    pub const fn element(self) -> Element {
        ROWS[self as usize].element
    }

    /// When a pool stores it.
    pub const fn presence(self) -> Presence {
        ROWS[self as usize].presence
    }

    /// Its value for particles that were born without it.
    pub const fn initial(self) -> Initial {
        ROWS[self as usize].initial
    }

    /// Whether it is one of those that few pools store.
    pub const fn is_extra(self) -> bool {
        self as usize >= USUAL
    }

    /// One word of its value for a particle that has not been given any, if it holds floats.
    pub const fn blank(self, word: usize) -> f32 {
        match (self.initial(), word) {
            (Initial::One, _) | (Initial::Identity, 3) => 1.0,
            _ => 0.0,
        }
    }

    /// The index of its first column among those of all the extras, if it is one.
    #[inline(always)]
    pub(super) const fn first_extra_column(self) -> Option<usize> {
        if self.is_extra() { Some(EXTRA_WORDS_BEFORE[self as usize - USUAL]) } else { None }
    }
}

/// A set of attributes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attributes(u64);

impl Attributes {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Those that every pool stores.
    pub const ALWAYS: Self = {
        let (mut bits, mut row) = (0, 0);
        while row < ROWS.len() {
            bits |= (matches!(ROWS[row].presence, Presence::Always) as u64) << row;
            row += 1;
        }
        Self(bits)
    };

    /// Those that few pools store.
    pub(super) const EXTRAS: Self = Self((1 << ROWS.len()) - (1 << USUAL));

    /// Those that change how a particle is drawn, beyond what a plain instance holds.
    pub const DRAWN: Self = {
        use Attribute::*;
        Self::NONE.with(Scale).with(Swell).with(Shade).with(Hue).with(Orientation)
    };

    /// Whether the two sets share an attribute.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set with one more.
    pub const fn with(self, attribute: Attribute) -> Self {
        Self(self.0 | 1 << attribute as u32)
    }

    /// This set, less those in `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether an attribute is in the set.
    #[inline(always)]
    pub const fn contains(self, attribute: Attribute) -> bool {
        self.0 >> attribute as u32 & 1 == 1
    }

    /// Its attributes, in the order of the columns.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Attribute> {
        crate::simd::bits_of(self.0).map(|row| Attribute::ALL[row])
    }

    /// Each word of each of them, in the same order.
    #[inline]
    pub(super) fn words(self) -> impl Iterator<Item = (Attribute, usize)> {
        self.iter().flat_map(|it| (0..it.element().words()).map(move |word| (it, word)))
    }
}

impl From<Attribute> for Attributes {
    fn from(attribute: Attribute) -> Self {
        Self::NONE.with(attribute)
    }
}

impl<T: Into<Attributes>> BitOr<T> for Attributes {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Attributes>> BitOrAssign<T> for Attributes {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_starts_as_a_copy_only_of_one_that_is_always_there_and_as_wide() {
        for attribute in Attribute::ALL {
            if let Initial::CopyOf(source) = attribute.initial() {
                assert_eq!(source.presence(), Presence::Always, "{attribute:?}");
                assert_eq!(source.element().words(), attribute.element().words(), "{attribute:?}");
            }
        }
    }
}
