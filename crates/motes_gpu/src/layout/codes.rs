//! The numbers, flags and kinds that Rust and WGSL share.

use std::fmt::Write;

use bitflags::bitflags;
use motes_core::{
    formula,
    lowered::{self, launch},
    noise::Pattern,
    particles::death,
    random::Channel,
    records::{FOREVER, NONE, snake_case},
    word,
};

/// Threads in a workgroup.
pub const GROUP: u32 = 64;
/// Counts saturate here, so that two can be added.
pub const MAX_COUNT: u32 = 1 << 30;
/// The words of the dead mask for each 1,024 particles.
pub const MASK_BLOCK_WORDS: u32 = 65;
/// The rows that one thread of the sort merges.
pub const MERGED_PER_THREAD: u32 = 8;
/// The particles that one thread measures before it updates their pool's bounds.
pub const MEASURED_PER_THREAD: u32 = 32;
/// The contacts of a ball whose tangent impulse is kept for the next step.
pub const CACHED_CONTACTS: u32 = 12;
/// A particle's flags have its pool's slot in these bits.
pub const SLOT_MASK: u32 = (1 << 20) - 1;

bitflags! {
    /// What has happened to a particle.
    pub struct ParticleFlags: u32 {
        const NEWBORN = 1 << 20;
        /// It died in the last step, and is kept for one more, for its sub-emitters.
        const DEAD = 1 << 21;
        /// It hit a collider in its last step.
        const COLLIDED = 1 << 22;
        /// It has died in a local-space pool, and been moved to the world's frame for its sub-emitters.
        const IN_WORLD = 1 << 23;
    }

    /// How a pool takes a step.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct PoolFlags: u32 {
        /// It takes this step. A paused pool is only copied.
        const ACTIVE = 1;
        /// It is new in its slot, so the slot's counters are reset.
        const RESET = 1 << 1;
        /// It goes through the `force` kernel.
        const FORCED = 1 << 2;
        /// It goes through the `collide` kernel.
        const SWEPT = 1 << 3;
        /// Its particles hit each other.
        const SOLVED = 1 << 4;
        /// Its particles do not move.
        const STILL = 1 << 5;
        /// The particles that die in the next step are counted, for `keep_alive` to replace.
        const REPLACES = 1 << 6;
        const REPORTS_DEATHS = 1 << 7;
        /// A sub-emitter emits where its particles hit or die.
        const HAS_CHILDREN = 1 << 8;
        /// It has not been drawn since its last step. If it is empty it keeps its dead, to be drawn once.
        const HOLDS_DEAD = 1 << 9;
        /// Only a step's workload has this, if any force has formulas.
        const CALLS = 1 << 10;
        /// It has code for hits, or for each step.
        const SCRIPTED = 1 << 11;
    }

    /// What an edit does to the live particles.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct EditFlags: u32 {
        const NEW_SPACE = 1;
        const NEW_SIZE = 1 << 1;
        const NEW_LIFETIME = 1 << 2;
        const NEW_ROTATION = 1 << 3;
        const NEW_SPIN = 1 << 4;
        const NEW_COLOR = 1 << 5;
        const MORTAL = 1 << 6;
        const TRIMMED = 1 << 7;
        /// The pool stores other fields, so their extra rows move to a new range.
        const NEW_FIELDS = 1 << 8;
        const SHIFTED = 1 << 9;
        const NEW_ATTRIBUTES = 1 << 10;
    }
}

word!(EditFlags as "u32", |it| it.bits());
word!(PoolFlags as "u32", |it| it.bits());

motes_core::codes! {
    fn codes;

    enum ColliderKind as "{}" { Plane, Rounded, Container, Mesh }
    enum EventKind as "{}_event" { Empty, Hit, Death, Light }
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
        MASK_BLOCK_WORDS,
        MERGED_PER_THREAD,
        MEASURED_PER_THREAD,
        CACHED_CONTACTS,
        SLOT_MASK
    );
    let sizes = [
        ("NOISE_SIDE", Pattern::SIDE),
        ("REGISTERS", formula::REGISTERS),
        ("MAX_ARGUMENTS", formula::MAX_ARGUMENTS),
        ("LAUNCH_SPEED", launch::SPEED),
        ("LAUNCH_VELOCITY", launch::VELOCITY),
        ("LAUNCH_DIRECTION", launch::DIRECTION),
        ("LAUNCH_SPREAD", launch::SPREAD),
        ("LAUNCH_INHERIT_VELOCITY", launch::INHERIT_VELOCITY),
        ("LAUNCH_FIRST", launch::FIRST),
        ("LAUNCH_SECOND", launch::SECOND),
        ("LAUNCH_THICKNESS", launch::THICKNESS),
    ];
    let named = (numbers.into_iter().chain(sizes.map(|(name, size)| (name, size as u32))))
        .chain(ParticleFlags::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(PoolFlags::all().iter_names().map(|(name, flag)| (name, flag.bits())))
        .chain(EditFlags::all().iter_names().map(|(name, flag)| (name, flag.bits())));
    let channels = Channel::ALL.map(|channel| (snake_case(channel), channel as u32));
    for (name, code) in named
        .map(|(name, code)| (name.to_owned(), code))
        .chain(channels)
        .chain(codes())
        .chain(lowered::codes())
        .chain(formula::codes())
    {
        _ = writeln!(text, "const {}: u32 = {code}u;", name.to_uppercase());
    }
    for (name, lifetime) in
        [("FOREVER", FOREVER), ("EVICTED", death::EVICTED), ("SHRUNK", death::SHRUNK)]
    {
        _ = writeln!(text, "const {name}: f32 = {lifetime:e}f;");
    }
}
