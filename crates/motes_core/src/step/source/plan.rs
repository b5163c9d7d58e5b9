//! Decides a step's births: how many, when, and from where.

use bevy_math::Vec3;

use super::Source;
use crate::{
    Particles, Tally,
    contact::Hit,
    effect::Parent,
    pool::{Newborn, slot},
    random::mix,
    step::{
        Heritage, Origin, Tick, despawn,
        timetable::{self, Pace, Repeat, Run, Timetable, TopUp},
    },
};

/// More plays than this do not wait or run at once in one emitter. The rest count as dropped.
pub(crate) const MAX_PLAYS: usize = 1 << 18;

/// What an emitter's births depend on, beyond its settings.
#[derive(Clone, Copy)]
pub struct Supply<'a> {
    /// Whether it emits from its own place.
    pub emitting: bool,
    /// Multiplies its emission, unless it is a sub-emitter.
    pub emission: f32,
    /// The most births that the budget has room for.
    pub room: usize,
    /// Where the cameras are, for `thinning`.
    pub viewers: &'a [Vec3],
    /// Its parent, if it is a sub-emitter.
    pub heritage: Option<Heritage<'a>>,
}

/// One playing of the emitter's timetable, from an origin.
#[derive(Debug, Clone)]
pub(super) struct Play {
    origin: Origin,
    /// Seconds into the timetable, at the start of the step.
    time: f64,
    timetable: Timetable,
    born: u32,
    strand: u32,
}

/// An origin that has births in this step.
#[derive(Debug, Clone)]
pub(super) struct Site {
    /// At the end of the step.
    pub origin: Origin,
    /// How far it moves in a whole step.
    pub drift: Vec3,
    strand: u32,
}

/// Evenly spaced births from one place.
#[derive(Debug, Clone, Copy)]
pub struct Brood {
    /// When they fall.
    pub run: Run,
    /// That of the first; the rest count up from it. Without one, each has its key.
    pub lineage: Option<u32>,
    site: u32,
}

/// A step's births while they are listed.
struct Roll<'a> {
    newborn: &'a mut Vec<Newborn>,
    tally: &'a mut Tally,
    room: usize,
    dt: f64,
    first_key: u32,
    /// Dropped births included.
    count: u64,
}

impl Roll<'_> {
    fn add(&mut self, Brood { run, lineage, site }: Brood) {
        let kept = run.count.min(self.room.saturating_sub(self.newborn.len()) as u64);
        let first = lineage.unwrap_or(self.first_key.wrapping_add(self.newborn.len() as u32));
        self.tally.dropped = self.tally.dropped.saturating_add(run.count - kept);
        self.count = self.count.wrapping_add(run.count);
        self.newborn.extend((0..kept as u32).map(|index| {
            let share = 1.0 - (run.start + f64::from(index) * run.spacing) / self.dt;
            let share = share.clamp(0.0, 1.0) as f32;
            Newborn { share, velocity: Vec3::ZERO, site, lineage: first.wrapping_add(index) }
        }));
    }
}

/// The lineage of an origin's `nth` birth.
fn descendant(origin: &Origin, nth: u32) -> u32 {
    mix(origin.lineage ^ 0x6b69_6e00).wrapping_add(nth)
}

impl Source {
    /// Plays the emitter once from `origin`, starting `delay` seconds into its next step.
    pub fn play_from(&mut self, origin: Origin, delay: f64, pool: &mut Particles) {
        if self.plays.len() >= MAX_PLAYS {
            let lost = self.settings.bursts.iter().map(|burst| u64::from(burst.count));
            pool.tally.dropped = pool.tally.dropped.saturating_add(lost.sum());
            return;
        }
        let strand = self.new_strand();
        self.plays.push(Play { origin, time: -delay, timetable: default(), born: 0, strand });
    }

    /// Takes up the hits or the deaths of a parent's step, for its own next step.
    pub fn inherit(&mut self, heritage: &Heritage, hits: &[Hit], pool: &mut Particles) {
        heritage.endings(self.seed, hits, |origin| self.play_from(origin, 0.0, pool));
    }

    /// Whether births that were asked for are still to come.
    pub fn has_plays(&self) -> bool {
        !self.plays.is_empty()
    }

    /// Makes room for this step's births, and gives each its key and its moment.
    /// [`give_birth`](Self::give_birth) then fills in the rest.
    pub fn plan_births(&mut self, pool: &mut Particles, tick: &Tick, supply: &Supply) {
        let alive = pool.len();
        let replaces = self.settings.keep_alive.count > 0;
        let dying = if replaces { despawn::dying(pool, tick) } else { 0 };
        if let Some(heritage) = supply.heritage.filter(|it| matches!(it.rule, Parent::OnBirth(_))) {
            heritage.births(self.seed, |origin, delay| self.play_from(origin, delay, pool));
        }

        self.sites.clear();
        let room = (self.settings.capacity as usize + dying).saturating_sub(alive);
        let room = room.min(supply.room.saturating_add(dying));
        let Particles { newborn, tally, .. } = pool;
        let mut roll =
            Roll { newborn, tally, room, dt: tick.dt, first_key: self.next_key, count: 0 };
        match &supply.heritage {
            None if supply.emitting => {
                self.plan_own(tick, supply, Some((alive as u64, dying as u64)), |it| roll.add(it));
            }
            Some(heritage @ Heritage { rule: Parent::Along(_), .. }) => {
                self.plan_along(&mut roll, heritage, supply.viewers);
            }
            _ => {}
        }
        self.plan_plays(tick.dt, supply, |it| roll.add(it));
        let count = roll.count;
        self.seat(pool, tick);
        self.next_key = self.next_key.wrapping_add(count as u32);
    }

    /// Lists this step's births for a pool that is on the GPU. Those that depend on its particles,
    /// or on a parent's, are decided there.
    pub fn list_births(&mut self, tick: &Tick, supply: &Supply, broods: &mut Vec<Brood>) -> TopUp {
        self.sites.clear();
        let mut add = |brood: Brood| broods.extend((brood.run.count > 0).then_some(brood));
        let pace = supply.emitting.then(|| self.plan_own(tick, supply, None, &mut add));
        self.plan_plays(tick.dt, supply, add);
        pace.map_or(default(), |pace| TopUp::of(&self.settings, (tick.time, tick.dt), &pace))
    }

    /// Whether any of this step's births may start from elsewhere than the emitter.
    pub fn has_origins(&self) -> bool {
        !self.sites.is_empty()
    }

    /// Where a brood of this step starts from, if not from the emitter, and the ribbon that it joins.
    pub fn origin_of(&self, brood: &Brood) -> Option<(&Origin, u32)> {
        self.sites.get(brood.site as usize).map(|site| (&site.origin, site.strand))
    }

    fn plan_own(
        &mut self,
        tick: &Tick,
        supply: &Supply,
        census: Option<(u64, u64)>,
        mut add: impl FnMut(Brood),
    ) -> Pace {
        let (from, to) = (tick.from.translation, tick.to.translation);
        if self.last_place.replace(to).is_none_or(|last| !last.abs_diff_eq(from, 1e-4)) {
            self.own_strand = self.new_strand();
        }
        let pace = Pace {
            cells: self.emitting_cells(),
            factor: (supply.emission * self.settings.thinning.at(to, supply.viewers)).into(),
            distance: (from.distance(to) / tick.scale).into(),
            repeat: Repeat::AsSet,
        };
        self.timetable.births(&self.settings, (tick.time, tick.dt), &pace, census, |run| {
            add(Brood { run, lineage: None, site: Newborn::NO_SITE });
        });
        pace
    }

    fn plan_plays(&mut self, dt: f64, supply: &Supply, mut add: impl FnMut(Brood)) {
        let cells = self.emitting_cells();
        // A sub-emitter has fewer parents already, so the multiplier would count twice.
        let emission = if supply.heritage.is_some() { 1.0 } else { supply.emission };
        let Self { settings, plays, sites, .. } = self;
        plays.retain_mut(|Play { origin, time, timetable, born, strand }| {
            let thinning = settings.thinning.at(origin.pose.translation, supply.viewers);
            let factor = (emission * thinning).into();
            let pace = Pace { cells, factor, distance: 0.0, repeat: Repeat::Once };
            timetable.births(settings, (*time, dt), &pace, None, |run| {
                add(Brood {
                    run,
                    lineage: Some(descendant(origin, *born)),
                    site: sites.len() as u32,
                });
                *born = born.wrapping_add(run.count as u32);
            });
            sites.push(Site { origin: *origin, drift: Vec3::ZERO, strand: *strand });
            *time += dt;
            !timetable::is_played_out(settings, *time)
        });
    }

    /// The parent has not moved yet in this step, so its path is foreseen from its velocity.
    fn plan_along(&mut self, roll: &mut Roll, heritage: &Heritage, viewers: &[Vec3]) {
        let (settings, columns, dt) = (&self.settings, heritage.pool.columns(), roll.dt);
        for index in 0..heritage.pool.len() {
            let Some(mut origin) = heritage.origin(self.seed, index, None) else { continue };
            let (age, share) = (columns.age[index], heritage.share_of(index));
            let thinning = settings.thinning.at(origin.pose.translation, viewers);
            let factor = self.emitting_cells() as f64 * f64::from(thinning);
            let ages = (age, age + dt as f32 * share);
            let (before, after) = heritage.odometer(index);
            let travelled = (before / heritage.tick.scale, after / heritage.tick.scale);
            let (listed, site) = (roll.newborn.len(), self.sites.len() as u32);
            let runs = timetable::along(settings, factor, ages, travelled, columns.lifetime[index]);
            for (run, nth) in runs {
                let start = run.start + f64::from(1.0 - share) * dt;
                let lineage = Some(descendant(&origin, nth));
                roll.add(Brood { run: Run { start, ..run }, lineage, site });
            }
            if roll.newborn.len() > listed {
                let drift = heritage.drift_of(index);
                origin.pose.translation += drift * share;
                self.sites.push(Site { origin, drift, strand: columns.key[index] });
            }
        }
    }

    /// Adds the listed births to the columns, with what they share with others from their site.
    fn seat(&self, pool: &mut Particles, tick: &Tick) {
        if pool.newborn.is_empty() {
            return;
        }
        if !self.sites.is_empty() {
            pool.use_lineage();
        }
        if self.sites.iter().any(|site| site.origin.tint != default()) {
            pool.use_colors();
        }
        if pool.columns[slot::STRAND.start].in_use {
            // A ribbon runs in order of time, and `rate` and `per_distance` take turns.
            let order = |born: &Newborn| (born.site, !born.share.to_bits(), born.lineage);
            pool.newborn.sort_unstable_by_key(order);
        }
        let before = pool.len();
        pool.grow(pool.newborn.len());

        let Particles { columns, newborn, .. } = pool;
        let mut fill = |slot: usize, word: &dyn Fn(&Newborn) -> u32| {
            let column = columns[slot].get_mut::<u32>().get_mut(before..).unwrap_or_default();
            column.iter_mut().zip(&*newborn).for_each(|(own, born)| *own = word(born));
        };
        let site = |born: &Newborn| self.sites.get(born.site as usize);
        let up = |born: &Newborn| {
            let pose = site(born).map_or(tick.to, |site| site.origin.pose);
            tick.pool_pose().rotation.conjugate() * (pose.rotation * Vec3::Y)
        };
        fill(slot::LINEAGE.start, &|born| born.lineage);
        fill(slot::STRAND.start, &|born| site(born).map_or(self.own_strand, |site| site.strand));
        for (axis, slot) in slot::UP.enumerate() {
            fill(slot, &|born| up(born)[axis].to_bits());
        }
        for (index, key) in (0..).zip(&mut columns[slot::KEY].get_mut::<u32>()[before..]) {
            *key = self.next_key.wrapping_add(index);
        }
    }

    fn new_strand(&mut self) -> u32 {
        self.strands = self.strands.wrapping_add(1);
        self.strands
    }
}

fn default<T: Default>() -> T {
    T::default()
}
