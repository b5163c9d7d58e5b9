//! The records in a pass's parameter buffer. An address counts words from the start of that buffer.

use bevy::prelude::*;
use motes_core::{
    lowered::{Align, Coloring, Launch, Response, Span, StripStyle, Trigger, Value},
    particles::{Moment, Rgba8},
    records,
};

use super::codes::*;

records! {
    pub(super) fn declare;

    /// The arguments of one dispatch.
    struct Job {
        /// The particles that an arena has room for, and its room for their extra rows.
        capacity: u32,
        extra_rows: u32,
        /// One more than the highest slot in use.
        slots: u32,
        /// The threads of the whole dispatch.
        threads: u32,
        /// The address of a list of `count` slots, lights or batches.
        list: u32,
        count: u32,
        /// The most parents, balls or instance slots that there is memory for.
        limit: u32,
        /// Where the grid's buckets start in the dead mask, or the instances in the output.
        base: u32,
        substep: u32,
        substeps: u32,
        /// The address of a list of cuts, and their number.
        cuts: u32,
        cut_count: u32,
        /// The most rows that can be sorted.
        sort_limit: u32,
        /// The length of the sorted runs that are merged in pairs.
        run_length: u32,
        /// The rows of `scratch` at which the input and the output start.
        read_at: u32,
        write_at: u32,
        /// The row of `scratch` at which the queue of events starts, and how many that holds.
        events_at: u32,
        event_capacity: u32,
    }

    struct Pose { translation: Vec3, rotation: Quat, scale: Vec3, shear: Vec3, }

    /// All the parameters of one pool in one step.
    struct Pool {
        integration: Integration,
        motion: EmitterMotion,
        forces: Forces,
        collision: Collision,
        emission: Emission,
        init: Init,
        /// The address of its [`Scripts`].
        scripts: Option<u32>,
        /// Its `start` is not used, since the GPU places the rows.
        extra: ExtraRows,
    }

    /// The address of each [`Script`] of an emitter that has formulas.
    struct Scripts {
        launch: Option<u32>,
        /// A bit for each argument that `launch` gives.
        given: u32,
        birth: Option<u32>,
        hit: Option<u32>,
        step: Option<u32>,
        /// The address of a word for each of its attributes: the one of its parent's that it starts as.
        inherited: u32,
        /// In the middle of the step.
        cycle_time: f32,
    }

    /// Some code, which `machine.wgsl` runs, with the addresses of its numbers and of its curves' spans.
    struct Script { instructions: Span, numbers: u32, spans: u32, }

    /// A range of an arena's extra rows, which has `width` of them for each particle. They hold the
    /// `Fields` that have these two halves.
    struct ExtraRows { start: u32, width: u32, fields_low: u32, fields_high: u32, }

    /// What every particle needs in every step.
    struct Integration {
        flags: PoolFlags,
        dt: f32,
        acceleration: Vec3,
        drag: f32,
        /// The fields of the whole step's `Decay`.
        kept: f32,
        gain: f32,
        early: f32,
        late: f32,
        /// For the two drifts. See `motes_core::program::dither`.
        early_dither: f32,
        late_dither: f32,
        /// Multiplies the size in a whole step.
        growth: f32,
        min_size: f32,
    }

    /// The emitter's movement. A point's velocity is its displacement × `measured` + `given`.
    struct EmitterMotion { start: Pose, end: Pose, is_local: bool, measured: f32, given: Vec3, scale: f32, }

    /// Its lists of [`Force`]s, for each step and for each birth.
    struct Forces {
        update: Span,
        /// How many of `update` come before the force fields and the steering forces.
        first_steering: u32,
        /// The root of its tree of force fields, and its layers there.
        fields: Option<u32>,
        layers: u32,
        init: Span,
        max_speed: f32,
        /// The scale of `StepContext::force_pose`.
        scale: Vec3,
    }
    /// `module_index` is an index into `FORCE_MODULES`, and `params` the address of that module's record.
    struct Force {
        module_index: u32,
        params: u32,
        table: u32,
        volume: Option<u32>,
        /// The address of the [`Script`] that gives its arguments.
        script: Option<u32>,
        /// That of its `ForceContext`.
        scale: f32,
    }

    /// A node of a tree of boxes. A leaf has the address of an `item`. Any other is followed by its
    /// descendants, and `next` is the node after those.
    struct Node { low: Vec3, high: Vec3, layers: u32, item: Option<u32>, next: Option<u32>, }

    /// What a pool's particles collide with, and how they respond.
    struct Collision {
        /// The root of its tree of [`Collider`]s.
        colliders: Option<u32>,
        has_several: bool,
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
        /// Its layers in a physics engine.
        memberships: u32,
        filters: u32,
    }

    struct Collider {
        kind: ColliderKind,
        /// Half its size, or a mesh's scale.
        half: Vec3,
        radius: f32,
        /// The rows of a mesh's tree.
        tree: Span,
        /// Whether it is the same at every z.
        is_prism: bool,
        /// Whether it is a physics engine's, and its layers there.
        is_foreign: bool,
        memberships: u32,
        filters: u32,
        start: Pose,
        end: Pose,
        is_still: bool,
        /// Of two that are hit at once, the lower counts.
        order: u32,
        /// The halves of its entity's bits.
        id_low: u32,
        id_high: u32,
    }

    /// A character's surface in one step. `SkinnedSurface::rows` says what its rows hold.
    struct Skin {
        faces: Span,
        /// The first rows of its vertices and of its morph offsets.
        vertices: u32,
        morphs: u32,
        /// The address of two matrices for each joint, and of two weights for each morph target.
        joints: u32,
        weights: u32,
        textures: Span,
    }

    struct SkinTexture {
        /// The face before which it ends.
        end: u32,
        row: u32,
        width: u32,
        height: u32,
    }

    /// Where a pool's births come from.
    struct Emission {
        /// The births in all of `batches`.
        listed: u32,
        /// The address of a sub-emitter's [`ParentLink`].
        link: Option<u32>,
        batches: Span,
        keep_alive: KeepAlive,
        capacity: u32,
        first_key: u32,
        strand: u32,
        /// The most particles that it has memory for. Births that would exceed this wait.
        allowance: Option<u32>,
        /// The most live particles that the budget leaves it. The oldest beyond this are evicted.
        ceiling: Option<u32>,
    }

    /// Births that keep up a population, between two moments of the step.
    struct KeepAlive { population: u32, opens: f32, closes: f32, spacing: f32, replaces_dying: bool, }
    /// Evenly spaced births, of which the first is number `first` in the step.
    struct SpawnBatch {
        first: u32,
        start: f32,
        spacing: f32,
        origin: Option<u32>,
        particle_seed: u32,
        /// These are as in `BirthTimes`.
        number: u32,
        group: u32,
        cycle_time: f32,
    }
    /// Where a burst's or a parent's particles are born, and what they inherit.
    struct Origin { pose: Pose, velocity: Vec3, tint: Rgba8, size: f32, particle_seed: u32, strand: u32, }

    /// How a pool emits from the particles in `parent_slot`.
    struct ParentLink {
        parent_slot: u32,
        trigger: Trigger,
        align: Align,
        /// The effect's rotation, which `align` may replace.
        rotation: Quat,
        /// -1 if the effect is mirrored in y, so that it is its -y that is aligned.
        up_sign: f32,
        /// The sub-emitter's pose in the effect, after the effect's scale and shear.
        place: Pose,
        takes_color: bool,
        takes_size: bool,
        /// Whether those two are taken as the parent is drawn, and its curves for that. Each key is a time and
        /// four numbers.
        takes_curves: bool,
        size_keys: Span,
        color_keys: Span,
        chance: f32,
        seed: u32,
        delay: f32,
        delay_width: f32,
        duration: f32,
        rate: f32,
        /// The fields of a `RateTable`.
        accrued: Span,
        accrued_spacing: f32,
        per_distance: f32,
        cells: f32,
        bursts: Span,
        viewers: Span,
        least: f32,
        near: f32,
        far: f32,
        /// How long a spawn event goes on emitting.
        event_lifetime: f32,
    }

    /// A count or a time is drawn from as far as its width below it.
    struct Burst { count: f32, count_width: f32, time: f32, time_width: f32, every: f32, times: f32, chance: f32, }

    /// What a pool's particles are born with.
    struct Init {
        seed: u32,
        launch: Launch,
        speed: Value,
        velocity_x: Value,
        velocity_y: Value,
        velocity_z: Value,
        lifetime: Value,
        size: Value,
        rotation: Value,
        spin: Value,
        coloring: Coloring,
        colors: Span,
        edits: EditFlags,
        /// The address of the [`Edited`], if there are edits.
        edited: u32,
        /// How many of the oldest outlive the edits.
        kept: Option<u32>,
    }

    /// The values from before an edit, and how far a floating origin has moved the pool.
    struct Edited { size: Value, rotation: Value, spin: Value, shift: Vec3, words: Option<u32>, }

    /// Which of the entries in the state's list of lights belong to a pool.
    struct Lights { slot: u32, places: Span, }

    /// A pool, as one view draws it.
    struct Batch {
        slot: u32,
        sequence: Sequence,
        slots_each: u32,
        record: u32,
        moment: Moment,
        /// A shift of the origin that the particles have not taken yet.
        shift: Vec3,
        /// A particle's depth is `back` · its position + `depth_offset`.
        back: Vec3,
        depth_offset: f32,
        /// The first of the batches that it is sorted together with.
        group: u32,
        lies_flat: bool,
        seed: u32,
        strip: u32,
    }

    /// Where the batches from `first` up to `end`, which are sorted together, reach a depth.
    struct Cut { first: u32, end: u32, depth: f32, }

    /// How a batch's ribbons are laid out. If there is a `parent`, each ribbon's head is at
    /// one of its particles. Otherwise only `open_strand` has a head, which is at `head`.
    struct Strip {
        parent: Option<u32>,
        head: Vec3,
        head_up: Vec3,
        open_strand: Option<u32>,
        parent_moment: Moment,
        parent_frame: Pose,
        parent_ends: f32,
        frame: Pose,
        head_is_ahead: bool,
        style: StripStyle,
        dt: f32,
    }
}

impl From<motes_core::pose::Pose> for Pose {
    fn from(
        motes_core::pose::Pose { translation, rotation, scale, shear }: motes_core::pose::Pose,
    ) -> Self {
        Self { translation, rotation, scale, shear }
    }
}
