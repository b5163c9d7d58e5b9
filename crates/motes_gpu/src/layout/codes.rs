//! The numbers, flags and kinds that both sides know by name.

use std::fmt::Write;

use bitflags::bitflags;
use motes_core::{Channel, step::Pattern};

use super::snake_case;

/// Threads in a workgroup.
pub const GROUP: u32 = 64;
/// No address, slot or index.
pub const NONE: u32 = u32::MAX;
/// Stands in for infinity.
pub const FOREVER: f32 = 1e30;
/// Counts saturate here, so that two can be added.
pub const MAX_COUNT: u32 = 1 << 30;
/// The words of `marks` for each 1,024 particles.
pub const MARK_BLOCK: u32 = 65;
/// The rows that one thread of the sort merges.
pub const MERGED: u32 = 8;
/// The particles that one thread of the survey measures before it touches their pool's bounds.
pub const SURVEYED: u32 = 32;
/// The contacts of a ball whose friction is remembered.
pub const GRIPS: u32 = 12;
/// The most hits and deaths in a report.
pub const MAX_NOTES: u32 = 1024;
/// The most lights that follow particles.
pub const MAX_LAMPS: u32 = 256;
/// A particle's flags have its pool's slot in these bits.
pub const SLOT_MASK: u32 = (1 << 20) - 1;
/// The flags of a particle, and of a pool, have its number of [`Columns`] from this bit up.
pub const COLUMNS_SHIFT: u32 = 28;

bitflags! {
    /// What has happened to a particle.
    pub struct Condition: u32 {
        const NEWBORN = 1 << 20;
        /// It died in the last step, and is kept for one more, for its sub-emitters.
        const DEAD = 1 << 21;
        /// It hit a collider in its last step.
        const STRUCK = 1 << 22;
        /// Its previous position is known.
        const TRACKED = 1 << 23;
        /// Its home is known.
        const HOMED = 1 << 24;
    }

    /// How a pool takes a step.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Mode: u32 {
        const ACTIVE = 1;
        /// What its slot held before is forgotten.
        const FRESH = 1 << 1;
        /// It goes through the `force` kernel.
        const FORCED = 1 << 2;
        /// It goes through the `collide` kernel.
        const SWEPT = 1 << 3;
        /// Its particles hit each other.
        const SOLVED = 1 << 4;
        /// Its particles do not move.
        const STILL = 1 << 5;
        const WANDERS = 1 << 6;
        /// Its dying are counted, for `keep_alive` to replace.
        const REPLACES = 1 << 7;
        const REPORTS_DEATHS = 1 << 8;
    }

    /// What an edit does to the live particles.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct Restyle: u32 {
        const NEW_SPACE = 1;
        const NEW_SIZE = 1 << 1;
        const NEW_LIFETIME = 1 << 2;
        const NEW_ROTATION = 1 << 3;
        const NEW_SPIN = 1 << 4;
        const NEW_COLOR = 1 << 5;
        const MORTAL = 1 << 6;
        const TRIMMED = 1 << 7;
    }
}

word!(Restyle as "u32", |it| it.bits());
word!((Mode, Columns) as "u32", |it| it.0.bits() | (it.1 as u32) << COLUMNS_SHIFT);

/// Declares enums. The pattern makes each variant's name in WGSL, and the first is the default.
macro_rules! kinds {
    ($($(#[$doc:meta])* enum $name:ident as $pattern:literal { $($variant:ident $(= $code:literal)?),+ })+) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
            pub enum $name {
                #[default]
                $($variant $(= $code)?,)+
            }

            word!($name as "u32", |it| it as u32);
        )+

        fn kinds() -> Vec<(String, u32)> {
            vec![$($((format!($pattern, snake_case($name::$variant)), $name::$variant as u32),)+)+]
        }
    };
}

kinds! {
    /// How many columns of 16 bytes a particle keeps. See `Particle` in `memory.wgsl`.
    enum Columns as "{}" { Plain = 3, WithDetail = 4, WithPath = 5, WithHome = 6, WithHit = 8 }
    enum ShapeKind as "{}" { Point, Line, Circle, Box, Lattice, Sphere, Cone, Cells, Triangles }
    enum Coloring as "{}" { Fixed, Random, OneOf, Between, Hues }
    enum ForceKind as "{}" { Swirl, Wave, Noise, Volume, Uniform, Drag }
    enum SolidKind as "{}" { Plane, Rounded, Container }
    enum Response as "{}" { Bounce, Stick, Kill }
    /// What makes a host emit.
    enum Rule as "{}" { OnBirth, OnDeath, OnHit, Along, Plays }
    enum Align as "align_{}" { Effect, Hit, Velocity }
    enum NoteKind as "{}_note" { Empty, Hit, Death, Lamp }
    /// The order in which a batch is drawn.
    enum Sequence as "{}" { OldestFirst, YoungestFirst, ByDepth, ByStrand }
}

pub(super) fn declare(text: &mut String) {
    macro_rules! named {
        ($($name:ident),+) => { [$((stringify!($name), $name)),+] };
    }
    let numbers = named!(
        GROUP,
        NONE,
        MAX_COUNT,
        MARK_BLOCK,
        MERGED,
        SURVEYED,
        GRIPS,
        MAX_NOTES,
        MAX_LAMPS,
        SLOT_MASK,
        COLUMNS_SHIFT
    );
    let named = (numbers.into_iter().chain([("NOISE_SIDE", Pattern::SIDE as u32)]))
        .chain(Condition::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(Mode::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(Restyle::all().iter_names().map(|(name, flag)| (name, flag.bits())));
    let channels = Channel::ALL.map(|channel| (snake_case(channel), channel as u32));
    for (name, code) in
        named.map(|(name, code)| (name.to_owned(), code)).chain(channels).chain(kinds())
    {
        _ = writeln!(text, "const {} = {code}u;", name.to_uppercase());
    }
    _ = writeln!(text, "const FOREVER = {FOREVER:e}f;");
}
