//! Lists a step's births, and adds them to a pool.

use bevy_math::Vec3;

use super::{
    origin::Origin,
    parent::{ParentContext, predicted_shift},
    schedule::{Accumulators, BirthTimes, Emission, Interval, Population, Repeat, TopUp},
};
use crate::{
    collision::Hit,
    effect::{Emitter, Parent, shape::Spacing},
    particles::{Attribute, Attributes, Departed, Newborn, Particles, Rgba8, Turn, mirror_bits},
    random::mix,
    step::{Space, StepContext},
};

/// More spawn events than this do not wait or run at once in one emitter. The rest count as dropped.
pub const MAX_EVENTS: usize = 1 << 18;

/// What an emitter's births depend on, beyond its settings.
#[derive(Clone, Copy)]
pub struct SpawnInputs<'a> {
    /// Whether it emits from its own place.
    pub emitting: bool,
    /// Multiplies its emission, unless it is a sub-emitter.
    pub emission: f32,
    /// Where the cameras are, for `thinning`.
    pub viewers: &'a [Vec3],
    /// Its parent's particles, if it is a sub-emitter on the CPU.
    pub parent: Option<ParentContext<'a>>,
    /// `None` on the GPU, which counts its own particles and does `keep_alive` itself.
    pub population: Option<Population>,
}

/// Evenly spaced births from one place.
#[derive(Debug, Clone, Copy)]
pub struct SpawnBatch {
    /// When they fall.
    pub times: BirthTimes,
    /// The seed of the first; the rest count up from it. Without one, each has its key.
    pub seed: Option<u32>,
    origin: u32,
}

/// One playing of the emitter's schedule, from an origin.
#[derive(Debug, Clone)]
struct SpawnEvent {
    origin: Origin,
    /// Seconds into the schedule, at the start of the step.
    time: f64,
    carried: Accumulators,
    strand: u32,
}

/// An origin that may have births in this step.
#[derive(Debug, Clone)]
pub(crate) struct BirthOrigin {
    /// At the end of the step.
    pub origin: Origin,
    /// How far it moves in a whole step.
    pub shift: Vec3,
    pub strand: u32,
}

/// What an emitter remembers about its births.
#[derive(Debug, Clone, Default)]
pub struct Spawner {
    seed: u32,
    next_key: u32,
    carried: Accumulators,
    events: Vec<SpawnEvent>,
    origins: Vec<BirthOrigin>,
    /// How many ribbons it has started.
    strands: u32,
    own_strand: u32,
    /// Where it last emitted. If it goes on from elsewhere, it starts a new ribbon.
    last_place: Option<Vec3>,
}

impl Spawner {
    pub(crate) fn new(seed: u32) -> Self {
        Self { seed, ..Self::default() }
    }

    /// What seeds its particles' random values.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// The ribbon that its own births are joining.
    pub fn own_strand(&self) -> u32 {
        self.own_strand
    }

    /// A number for the next burst that a game asks for, to seed its random values.
    pub fn next_event_seed(&self) -> u32 {
        self.strands
    }

    /// Whether births that were asked for are still to come.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Whether any of this step's births may start from elsewhere than the emitter.
    pub fn has_origins(&self) -> bool {
        !self.origins.is_empty()
    }

    /// Where a batch of this step starts from, if not from the emitter, and the ribbon that it joins.
    pub fn origin_of(&self, batch: &SpawnBatch) -> Option<(&Origin, u32)> {
        self.origins.get(batch.origin as usize).map(|it| (&it.origin, it.strand))
    }

    #[inline]
    pub(crate) fn origin_of_newborn(&self, born: &Newborn) -> Option<&BirthOrigin> {
        self.origins.get(born.origin as usize)
    }

    /// Moves the places that it remembers.
    pub(crate) fn shift(&mut self, offset: Vec3) {
        for event in &mut self.events {
            event.origin.pose.translation += offset;
        }
        self.last_place = self.last_place.map(|place| place + offset);
    }

    pub(crate) fn restart_keys(&mut self) {
        self.next_key = 0;
    }

    /// Plays the schedule once from `origin`, starting `delay` seconds into the next step.
    pub(crate) fn add_event(
        &mut self,
        emission: Emission,
        origin: Origin,
        delay: f64,
        pool: &mut Particles,
    ) {
        if self.events.len() >= MAX_EVENTS {
            let lost = emission.settings.bursts.iter().map(|burst| u64::from(burst.count));
            pool.tally.dropped = pool.tally.dropped.saturating_add(lost.sum());
            return;
        }
        let (strand, carried) = (self.new_strand(), Accumulators::default());
        self.events.push(SpawnEvent { origin, time: -delay, carried, strand });
    }

    /// Makes events of the hits or the deaths of a parent's step, for the next step.
    pub(crate) fn add_parent_events(
        &mut self,
        emission: Emission,
        parent: &ParentContext,
        hits: &[Hit],
        pool: &mut Particles,
    ) {
        parent
            .hits_or_deaths(self.seed, hits, |origin| self.add_event(emission, origin, 0.0, pool));
    }

    /// Appends this step's births to `batches`. Call it once in a step.
    pub(crate) fn list_births(
        &mut self,
        emission: Emission,
        step: &StepContext,
        inputs: &SpawnInputs,
        pool: &mut Particles,
        batches: &mut Vec<SpawnBatch>,
    ) -> TopUp {
        let keeps = if inputs.viewers.is_empty() { Departed::Dropped } else { Departed::Kept };
        pool.begin_step(keeps, step);
        self.origins.clear();
        let mut top_up = TopUp::default();
        match &inputs.parent {
            None if inputs.emitting => top_up = self.list_own(emission, step, inputs, batches),
            Some(parent @ ParentContext { rule: Parent::OnBirth(_), .. }) => {
                parent.births(self.seed, |origin, delay| {
                    self.add_event(emission, origin, delay, pool)
                });
            }
            Some(parent @ ParentContext { rule: Parent::Along(_), .. }) => {
                self.list_along(emission, step.dt, parent, inputs.viewers, batches);
            }
            _ => {}
        }
        self.list_events(emission, step.dt, inputs, batches);
        if step.space == Space::World && mirror_bits(&step.to) != 0 {
            pool.store(Attribute::Mirror.into());
        }
        if self.origins.iter().any(|it| it.origin.tint != Rgba8::default()) {
            pool.store(Attributes::from(Attribute::Color) | Attribute::Tint);
        }
        top_up
    }

    /// Appends the first `room` of the listed births to a pool, each with its key and its moment,
    /// and counts the rest as dropped. The program's init ops then give them their values.
    pub(crate) fn allocate(
        &mut self,
        batches: &[SpawnBatch],
        room: usize,
        dt: f64,
        pool: &mut Particles,
    ) {
        let first_key = self.next_key;
        for &SpawnBatch { times, seed, origin } in batches {
            let kept = times.count.min(room.saturating_sub(pool.births()) as u64);
            let first_seed = seed.unwrap_or(first_key.wrapping_add(pool.births() as u32));
            let first_turn = if seed.is_some() { times.number } else { first_seed };
            pool.tally.dropped = pool.tally.dropped.saturating_add(times.count - kept);
            self.next_key = self.next_key.wrapping_add(times.count as u32);
            pool.newborn.extend((0..kept as u32).map(|nth| {
                let share = 1.0 - (times.start + f64::from(nth) * times.spacing) / dt;
                let (share, seed) = (share.clamp(0.0, 1.0) as f32, first_seed.wrapping_add(nth));
                let turn = Turn { nth: first_turn.wrapping_add(nth), count: times.group };
                let cycle_time = (times.cycle_time + f64::from(nth) * times.spacing) as f32;
                Newborn { share, origin, seed, turn, cycle_time, ..Newborn::default() }
            }));
        }
        if pool.births() == 0 {
            return;
        }
        if self.has_origins() {
            pool.store(Attribute::Seed.into());
        }
        if pool.stored().contains(Attribute::Strand) {
            // A ribbon runs in order of time, and `rate` and `per_distance` take turns.
            pool.newborn
                .sort_unstable_by_key(|born| (born.origin, !born.share.to_bits(), born.seed));
        }
        pool.append(pool.births(), first_key);
    }

    fn list_own(
        &mut self,
        emission: Emission,
        step: &StepContext,
        inputs: &SpawnInputs,
        batches: &mut Vec<SpawnBatch>,
    ) -> TopUp {
        let (from, to) = (step.from.translation, step.to.translation);
        if self.last_place.replace(to).is_none_or(|last| !last.abs_diff_eq(from, 1e-4)) {
            self.own_strand = self.new_strand();
        }
        let interval = Interval {
            time: step.time,
            dt: step.dt,
            factor: (inputs.emission * emission.settings.thinning.at(to, inputs.viewers)).into(),
            distance: (from.distance(to) / step.scale).into(),
            repeat: Repeat::AsSet,
        };
        let listed = batches.len();
        emission.births(&mut self.carried, &interval, inputs.population, |times| {
            batches.push(SpawnBatch { times, seed: None, origin: Newborn::AT_EMITTER });
        });
        // A burst that is spaced along the shape is a whole ribbon by itself.
        let Emitter { spacing, rate, per_distance, keep_alive, .. } = emission.settings;
        let only_bursts = *rate == 0.0 && *per_distance == 0.0 && keep_alive.count == 0;
        if *spacing == Spacing::Even && only_bursts && batches.len() > listed {
            self.own_strand = self.new_strand();
        }
        emission.top_up(&interval)
    }

    fn list_events(
        &mut self,
        emission: Emission,
        dt: f64,
        inputs: &SpawnInputs,
        batches: &mut Vec<SpawnBatch>,
    ) {
        // A sub-emitter has fewer parents already, so the multiplier would count twice.
        let multiplier = if inputs.parent.is_some() { 1.0 } else { inputs.emission };
        let Self { events, origins, .. } = self;
        events.retain_mut(|SpawnEvent { origin, time, carried, strand }| {
            let emission = emission.for_origin(origin.seed);
            let thinning = emission.settings.thinning.at(origin.pose.translation, inputs.viewers);
            let factor = (multiplier * thinning).into();
            let interval =
                Interval { time: *time, dt, factor, distance: 0.0, repeat: Repeat::Once };
            emission.births(carried, &interval, None, |times| {
                let seed = Some(child_seed(origin, times.number));
                batches.push(SpawnBatch { times, seed, origin: origins.len() as u32 });
            });
            origins.push(BirthOrigin { origin: *origin, shift: Vec3::ZERO, strand: *strand });
            *time += dt;
            !emission.is_event_over(*time)
        });
    }

    /// The parent has not moved yet in this step, so births fall along its predicted path.
    fn list_along(
        &mut self,
        emission: Emission,
        dt: f64,
        parent: &ParentContext,
        viewers: &[Vec3],
        batches: &mut Vec<SpawnBatch>,
    ) {
        let columns = parent.pool.columns();
        for index in 0..parent.pool.len() {
            let Some(mut origin) = parent.origin(&columns, self.seed, index, None) else {
                continue;
            };
            let (age, share) = (columns.age[index], parent.share_of(index));
            let shift = predicted_shift(
                columns.position_of(index),
                columns.velocity_of(index),
                parent.step,
            );
            let before = columns.distance.get(index).copied().unwrap_or(0.0);
            let distances =
                [before, before + shift.length() * share].map(|it| it / parent.step.scale);
            let thinning = emission.settings.thinning.at(origin.pose.translation, viewers);
            let ages = [age, age + dt as f32 * share];

            let listed = batches.len();
            let lifetime = columns.lifetime[index];
            for times in emission.for_origin(origin.seed).births_along(
                thinning.into(),
                ages,
                distances,
                lifetime,
            ) {
                batches.push(SpawnBatch {
                    times: BirthTimes { start: times.start + f64::from(1.0 - share) * dt, ..times },
                    seed: Some(child_seed(&origin, times.number)),
                    origin: self.origins.len() as u32,
                });
            }
            if batches.len() > listed {
                origin.pose.translation += shift * share;
                self.origins.push(BirthOrigin { origin, shift, strand: columns.key[index] });
            }
        }
    }

    fn new_strand(&mut self) -> u32 {
        self.strands = self.strands.wrapping_add(1);
        self.strands
    }
}

/// The seed of an origin's `nth` birth.
fn child_seed(origin: &Origin, nth: u32) -> u32 {
    mix(origin.seed ^ 0x6b69_6e00).wrapping_add(nth)
}
