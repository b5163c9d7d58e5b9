//! The records in a step's orders. An address counts words from the start of the orders.

use bevy::{math::Affine3A, prelude::*};
use motes_core::{Rgba8, effect};

use super::{codes::*, words::*};

records! {
    /// What one dispatch works on. Each kernel says what it makes of the fields after `threads`.
    struct Job {
        /// The rows of each column.
        capacity: u32,
        slots: u32,
        threads: u32,
        /// The address of a list of `count` things.
        list: u32,
        count: u32,
        room: u32,
        base: u32,
        turn: u32,
        turns: u32,
        /// Rows of `scratch`.
        read_at: u32,
        write_at: u32,
    }

    struct Span { start: u32, count: u32, }
    struct Pose { translation: Vec3, rotation: Quat, scale: Vec3, }
    struct Map { x: Vec3, y: Vec3, z: Vec3, translation: Vec3, }
    /// `base` plus `spread` times a uniform or a normal draw.
    struct Value { is_normal: bool, base: f32, spread: f32, }

    /// All that one pool does in a step.
    struct Pool { flow: Flow, travel: Travel, forces: Forces, rules: Rules, supply: Supply, nature: Nature, }

    /// What every particle needs in every step.
    struct Flow {
        flags: (Mode, Columns),
        dt: f32,
        acceleration: Vec3,
        drag: f32,
        /// The steady forces make a velocity `v * kept + acceleration * gain`.
        kept: f32,
        gain: f32,
        /// Multiplies the size.
        growth: f32,
        min_size: f32,
    }

    /// The emitter's movement. The velocity of a point of it is its shift times `measured`, plus `given`.
    struct Travel { start: Pose, end: Pose, is_local: bool, measured: f32, given: Vec3, scale: f32, }

    struct Forces { list: Span, wander: Wander, max_speed: f32, }
    /// Its phase is `cell` and `within`.
    struct Wander { extent: Vec3, cell: u32, within: f32, }
    /// `law` is the address of the record for its kind.
    struct Force { kind: ForceKind, law: u32, zone: Option<u32>, gain: f32, }
    struct Zone { to_local: Map, half: Vec3, radius: f32, falloff: f32, }
    struct Swirl { center: Vec3, axis: Vec3, strength: f32, pull: f32, falloff: f32, }
    struct Wave { center: Vec3, crest: f32, width: f32, strength: f32, }
    struct Noise { table: u32, origins: Span, frequency: f32, strength: Vec3, }
    struct Volume { to_cells: Map, to_world: Map, cells: Vec3, columns: u32, tiling: bool, table: u32, }

    /// What its particles meet, and how.
    struct Rules {
        /// Addresses.
        obstacles: Span,
        kill_zones: Span,
        response: Response,
        restitution: f32,
        friction: f32,
        radius: f32,
        reports_hits: bool,
        /// The factors of 1, of the size squared and of the size cubed.
        mass: Vec3,
        substep_share: f32,
        substep_kept: f32,
        layers: u32,
    }

    struct Obstacle {
        kind: SolidKind,
        half: Vec3,
        radius: f32,
        start: Pose,
        end: Pose,
        is_still: bool,
        id_low: u32,
        id_high: u32,
    }

    /// What is both in a box and in a sphere, about `center`.
    struct KillZone { center: Vec3, low: Vec3, high: Vec3, radius: f32, kills_within: bool, }

    /// Where its births come from.
    struct Supply {
        /// How many are in `runs`.
        listed: u32,
        link: Option<u32>,
        runs: Span,
        top_up: TopUp,
        capacity: u32,
        first_key: u32,
        strand: u32,
    }

    struct TopUp { population: u32, opens: f32, closes: f32, spacing: f32, replaces_dying: bool, }
    /// Evenly spaced births, from the `first` of the step's.
    struct Run { first: u32, start: f32, spacing: f32, origin: Option<u32>, lineage: u32, }
    struct Origin { pose: Pose, velocity: Vec3, tint: Rgba8, size: f32, lineage: u32, strand: u32, }

    /// How a pool emits from the particles in slot `parent`.
    struct Link {
        parent: u32,
        rule: Rule,
        align: Align,
        effect: Pose,
        place: Pose,
        takes_color: bool,
        takes_size: bool,
        chance: f32,
        seed: u32,
        delay: f32,
        duration: f32,
        rate: f32,
        per_distance: f32,
        cells: f32,
        bursts: Span,
        viewers: Span,
        least: f32,
        near: f32,
        far: f32,
        playing_time: f32,
    }

    struct Burst { count: f32, time: f32, every: f32, times: f32, }

    /// What its particles are born with.
    struct Nature {
        seed: u32,
        shape: Shape,
        speed: Value,
        velocity_x: Value,
        velocity_y: Value,
        velocity_z: Value,
        lifetime: Value,
        size: Value,
        rotation: Value,
        spin: Value,
        inherit_velocity: f32,
        coloring: Coloring,
        colors: Span,
        edits: Restyle,
        /// How many of the oldest outlive the edits.
        kept: Option<u32>,
    }

    /// See `birthplace` in `spawn.wgsl` for what each kind makes of these.
    struct Shape {
        kind: ShapeKind,
        is_hollow: bool,
        start: Vec3,
        size: Vec3,
        radius: f32,
        angle: f32,
        facing: Quat,
        scatter: f32,
        table: Span,
    }

    /// Which of the report's lamps are a pool's.
    struct Lamps { slot: u32, places: Span, }

    /// A pool, as one view draws it.
    struct Batch {
        slot: u32,
        sequence: Sequence,
        slots_each: u32,
        record: u32,
        rewind: f32,
        dt: f32,
        back: Vec3,
        lies_flat: bool,
        seed: u32,
        strip: u32,
    }

    /// How a batch's ribbons are laid out. Their heads are at a parent's particles, or else the one
    /// open strand's is at `head`.
    struct Strip {
        parent: Option<u32>,
        head: Vec3,
        open_strand: Option<u32>,
        parent_rewind: f32,
        parent_dt: f32,
        parent_frame: Pose,
        parent_ends: f32,
        frame: Pose,
        head_is_ahead: bool,
        lies_flat: bool,
        follows_life: bool,
        tile: f32,
        axis: Vec3,
        dt: f32,
    }
}

impl From<motes_core::Pose> for Pose {
    fn from(motes_core::Pose { translation, rotation, scale }: motes_core::Pose) -> Self {
        Self { translation, rotation, scale }
    }
}

impl From<Affine3A> for Map {
    fn from(map: Affine3A) -> Self {
        let [x, y, z, translation] = map.to_cols_array_2d().map(Vec3::from);
        Self { x, y, z, translation }
    }
}

impl From<effect::Value> for Value {
    fn from(value: effect::Value) -> Self {
        match value {
            effect::Value::Constant(base) => Self { base, ..default() },
            effect::Value::Uniform { min, max } => {
                Self { base: min, spread: max - min, ..default() }
            }
            effect::Value::Normal { mean, sd } => Self { is_normal: true, base: mean, spread: sd },
            _ => default(),
        }
    }
}
