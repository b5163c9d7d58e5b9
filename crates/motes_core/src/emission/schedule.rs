//! When an emitter's births fall.

use super::timing::{Drawn, Timing};
use crate::{
    effect::{Burst, Emitter},
    random::{Channel, Rng},
};

/// Keeps rounding from moving a birth on a step's edge into the earlier step.
const MARGIN: f64 = 1e-6;

/// An emitter's timing. It says how many are born by when, and at most how many, for both back ends
/// and for the limits.
#[derive(Debug, Clone, Copy)]
pub struct Emission<'a> {
    /// The emitter.
    pub settings: &'a Emitter,
    /// How many places emit the whole schedule: a picture's cells, or else one.
    pub cells: u64,
    /// What varies in its schedule.
    pub timing: &'a Timing,
    /// The seeds of the emitter and of the spawn event that is playing, for what is drawn from ranges.
    pub(crate) seeds: [u32; 2],
}

impl<'a> Emission<'a> {
    /// That of an emitter that emits from one place, with each range at its greater end.
    pub(crate) fn of(settings: &'a Emitter) -> Self {
        Self { settings, cells: 1, timing: const { &Timing::NONE }, seeds: [0, u32::MAX] }
    }

    /// The same, as one spawn event or one parent particle plays it.
    pub(super) fn for_origin(self, seed: u32) -> Self {
        Self { seeds: [self.seeds[0], seed], ..self }
    }

    fn rng(self) -> Rng {
        Rng::new(self.seeds[0], self.seeds[1])
    }

    fn delay(self) -> f64 {
        let width = self.timing.width(Drawn::Delay);
        let early = if width > 0.0 { width * self.rng().unit(Channel::Timing, 0) } else { 0.0 };
        (self.settings.delay - early).into()
    }

    /// The seconds from the start of its emission, or of its loop, to a time on its pool's clock.
    pub(crate) fn cycle_time(self, time: f64) -> f64 {
        let Emitter { looping, duration, loop_gap, .. } = *self.settings;
        let since = (time - self.delay()).max(0.0);
        if looping { since % (f64::from(duration) + f64::from(loop_gap)) } else { since }
    }

    /// Whether a setting varies, so that its value of 0 is no end.
    fn varies(self, field: &str) -> bool {
        self.settings.drivers.get(field).is_some()
    }
}

/// Evenly spaced births within a step.
#[derive(Debug, Clone, Copy)]
pub struct BirthTimes {
    /// Seconds from the start of the step to the first.
    pub start: f64,
    /// Seconds between two.
    pub spacing: f64,
    /// How many.
    pub count: u64,
    /// Seconds from the start of the emission, the loop or the spawn event to the first.
    pub cycle_time: f64,
    /// The number of the first among the births of its spawn event.
    pub number: u32,
    /// How many share the shape with them: those of their burst or their `keep_alive`. It is 0 in a stream.
    pub group: u32,
}

/// A pool's particles at the start of a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Population {
    /// How many there are.
    pub alive: usize,
    /// How many of them will not outlast the step. It is counted only for `keep_alive`.
    pub dying: usize,
}

/// What `keep_alive` asks for in a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct TopUp {
    /// How many it keeps alive. None, if it is not emitting.
    pub population: u64,
    /// Seconds into the step from which it may give birth.
    pub opens: f64,
    /// Seconds into the step until which it may.
    pub closes: f64,
    /// The least time between two births.
    pub spacing: f64,
    /// Whether the dying are replaced in the same step, so that the population never blinks.
    pub replaces_dying: bool,
}

/// What one playing of a schedule carries over from step to step.
#[derive(Debug, Clone, Default)]
pub(super) struct Accumulators {
    /// How much of a birth must still accrue before the next by `rate`.
    by_time: f64,
    /// Likewise by `per_distance`.
    by_distance: f64,
    /// When `keep_alive` may next give birth.
    next_replacement: f64,
    /// The number of the next birth. A burst takes as many numbers as it could have had births.
    number: u32,
}

/// One step of one playing of a schedule.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    /// Seconds into the schedule, at the start.
    pub time: f64,
    pub dt: f64,
    /// Multiplies every rate and count.
    pub factor: f64,
    /// How far the emitter moves.
    pub distance: f64,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeat {
    AsSet,
    /// It does not loop, and what would never end is left out.
    Once,
}

/// The part of a step during which an emitter is emitting, within one of its loops.
struct Window {
    /// Which loop that is.
    index: u32,
    /// When the loop started, on the pool's clock.
    origin: f64,
    /// Seconds into the loop.
    from: f64,
    to: f64,
}

/// How many, and when.
impl Emission<'_> {
    /// Calls `born` with the births of an interval. Without a `population`, `keep_alive` is left out.
    pub(super) fn births(
        self,
        carried: &mut Accumulators,
        interval: &Interval,
        population: Option<Population>,
        mut born: impl FnMut(BirthTimes),
    ) {
        let emitter = self.settings;
        let is_endless_once = interval.repeat == Repeat::Once && emitter.duration.is_infinite();
        let rate = if is_endless_once { 0.0 } else { emitter.rate.into() };
        let rate_by_distance = f64::from(emitter.per_distance) * interval.distance / interval.dt;
        let top_up = self.top_up(interval);
        let mut missing = population.map_or(0, |Population { alive, dying }| {
            let staying = if top_up.replaces_dying { alive - dying } else { alive };
            top_up.population.saturating_sub(staying as u64)
        });
        let Accumulators { by_time, by_distance, next_replacement, number } = carried;
        for Window { index, origin, from, to } in self.windows(interval) {
            // Times are worked out on the loop's clock, and passed on in the step's.
            let mut emit = |cycle_time: f64, spacing: f64, [count, most]: [u64; 2], group: u64| {
                if count > 0 {
                    let start = origin + cycle_time - interval.time;
                    born(BirthTimes {
                        start,
                        spacing,
                        count,
                        cycle_time,
                        number: *number,
                        group: group as u32,
                    });
                }
                *number = number.wrapping_add(most as u32);
            };

            let table = &self.timing.rate;
            let in_event = table
                .at(to)
                .zip(table.at(from))
                .filter(|_| interval.repeat == Repeat::Once && !is_endless_once);
            let rate = in_event.map_or(rate, |(later, earlier)| (later - earlier) / (to - from));
            for (rate, wait) in [(rate, &mut *by_time), (rate_by_distance, &mut *by_distance)] {
                let rate = rate * self.cells as f64 * interval.factor;
                if rate > 0.0 {
                    let accrued = rate * (to - from);
                    let count = (accrued - *wait - MARGIN).ceil().max(0.0);
                    emit(from + *wait / rate, 1.0 / rate, [count as u64; 2], 0);
                    *wait += count - accrued;
                    missing = missing.saturating_sub(count as u64);
                }
            }

            for (nth, burst) in emitter.bursts.iter().enumerate() {
                let rng = self.rng().split(index).split(nth as u32);
                let early = self.timing.width(Drawn::Time(nth)) * rng.unit(Channel::Timing, 0);
                let (first, every) = (f64::from(burst.time - early), f64::from(burst.every));
                let fired_by = |t: f64| ((t - first) / every).ceil().min(burst.times.into()) as u32;
                for shot in fired_by(from)..fired_by(to) {
                    let count = self.scaled(self.count_of(nth, rng.split(shot)), interval);
                    let most = self.scaled(burst.count, interval);
                    emit(first + f64::from(shot) * every, 0.0, [count, most], count);
                    missing = missing.saturating_sub(count);
                }
            }

            let first = from.max(*next_replacement - origin);
            if missing > 0 && first < to - MARGIN {
                let count = missing.min(((to - first) / top_up.spacing).ceil() as u64);
                emit(first, top_up.spacing, [count; 2], top_up.population);
                *next_replacement = origin + first + count as f64 * top_up.spacing;
                missing -= count;
            }
        }
    }

    /// The count of one shot of a burst. Each whole number of its range is as likely.
    fn count_of(self, burst: usize, shot: Rng) -> u32 {
        let Burst { count, chance, .. } = self.settings.bursts[burst];
        let fewer =
            (self.timing.width(Drawn::Count(burst)).round() + 1.0) * shot.unit(Channel::Timing, 0);
        if shot.unit(Channel::Timing, 1) < chance { count.saturating_sub(fewer as u32) } else { 0 }
    }

    pub(super) fn top_up(self, interval: &Interval) -> TopUp {
        let (emitter, Interval { time, dt, .. }) = (self.settings, *interval);
        if emitter.keep_alive.count == 0 || interval.repeat == Repeat::Once {
            return TopUp::default();
        }
        let open =
            self.windows(interval).map(|it| (it.origin + it.from - time, it.origin + it.to - time));
        let Some((opens, closes)) = open.reduce(|first, last| (first.0, last.1)) else {
            return TopUp::default();
        };
        TopUp {
            population: self
                .scaled(emitter.keep_alive.count, interval)
                .min(emitter.max_particles().into()),
            opens,
            closes,
            spacing: f64::from(emitter.keep_alive.interval) / self.cells as f64,
            replaces_dying: !self.is_spent(time + dt + MARGIN),
        }
    }

    /// The births by `rate` and by `per_distance` along a parent particle, while its age and the
    /// distance that it has travelled go from one value to the next. Times start from the first age.
    /// Nothing is carried over: births fall on whole multiples.
    pub(super) fn births_along(
        self,
        factor: f64,
        ages: [f32; 2],
        distances: [f32; 2],
        lifetime: f32,
    ) -> impl Iterator<Item = BirthTimes> + use<> {
        let (emitter, delay) = (self.settings, self.delay());
        let since = |age: f32| f64::from(age) - delay;
        let ([from, to], [start, end]) = (ages.map(since), distances.map(f64::from));
        let window @ [opens, closes] =
            [from.max(0.0), to.min(since(lifetime)).min(emitter.duration.into())];
        let by_time = |t: f64| self.timing.rate.at(t).unwrap_or(f64::from(emitter.rate) * t);
        let by_distance = |t: f64| {
            let distance =
                if t == to { end } else { start + (end - start) * (t - from) / (to - from) };
            f64::from(emitter.per_distance) * distance
        };
        let factor = self.cells as f64 * factor;
        let measures = [(window.map(by_time), 0), (window.map(by_distance), 1 << 31)];
        measures.into_iter().filter_map(move |(accrued, numbered_from)| {
            let accrued = accrued.map(|it| it * factor);
            let [first, last] = accrued.map(|it| (it - MARGIN).ceil());
            let spacing = (closes - opens) / (accrued[1] - accrued[0]);
            let cycle_time = opens + (first - accrued[0]) * spacing;
            let number = (first as u64 as u32).wrapping_add(numbered_from);
            let count = (last - first) as u64;
            let times = BirthTimes {
                start: cycle_time - from,
                spacing,
                count,
                cycle_time,
                number,
                group: 0,
            };
            (closes > opens && last > first).then_some(times)
        })
    }

    fn scaled(self, count: u32, interval: &Interval) -> u64 {
        (f64::from(count) * interval.factor - 1e-4).ceil() as u64 * self.cells
    }

    fn windows(self, interval: &Interval) -> impl Iterator<Item = Window> + use<> {
        let (emitter, start, end) = (self.settings, interval.time, interval.time + interval.dt);
        let (delay, duration) = (self.delay(), f64::from(emitter.duration));
        let looping = emitter.looping && interval.repeat == Repeat::AsSet;
        let period = if looping { duration + f64::from(emitter.loop_gap) } else { 0.0 };
        let loop_at = |t: f64| if looping { ((t - delay) / period) as u64 } else { 0 };
        (loop_at(start)..=loop_at(end)).filter_map(move |index| {
            let origin = delay + index as f64 * period;
            let (from, to) = ((start - origin).max(0.0), (end - origin).min(duration));
            (from < to).then_some(Window { index: index as u32, origin, from, to })
        })
    }
}

/// For how long.
impl Emission<'_> {
    /// Whether no birth can fall at or after `time`.
    pub fn is_spent(self, time: f64) -> bool {
        let emitter = self.settings;
        // With no bursts, a rate of 0 is a slider that has been turned down, not an end.
        let flows = emitter.rate > 0.0
            || emitter.per_distance > 0.0
            || emitter.keep_alive.count > 0
            || ["rate", "per_distance", "keep_alive.count"].into_iter().any(|it| self.varies(it));
        !emitter.looping && self.has_ended(time, flows || emitter.bursts.is_empty())
    }

    /// The seconds from the start of a spawn event to its last birth.
    pub fn event_duration(self) -> f64 {
        let end = if self.flows_once() { f64::INFINITY } else { self.last_shot().max(0.0) };
        f64::from(self.settings.delay) + end.min(self.settings.duration.into())
    }

    /// Whether a spawn event has no birth at or after `time`.
    pub(super) fn is_event_over(self, time: f64) -> bool {
        self.has_ended(time, self.flows_once())
    }

    fn flows_once(self) -> bool {
        (self.settings.rate > 0.0 || self.varies("rate")) && self.settings.duration.is_finite()
    }

    fn last_shot(self) -> f64 {
        let shots = self.settings.bursts.iter().map(|burst| {
            f64::from(burst.time)
                + f64::from(burst.times.saturating_sub(1)) * f64::from(burst.every)
        });
        shots.fold(f64::NEG_INFINITY, f64::max)
    }

    fn has_ended(self, time: f64, flows: bool) -> bool {
        let since_start = time - self.delay();
        since_start >= self.settings.duration.into() || (!flows && self.last_shot() < since_start)
    }
}

/// At most how many.
impl Emission<'_> {
    /// The most births of one playing within so many seconds, in which it moves so far.
    pub fn most_births(self, seconds: f32, distance: f32) -> f32 {
        let Emitter { rate, per_distance, .. } = self.settings;
        let each = self.most_fired(seconds, 1.0)
            + (rate.max(self.timing.rate.peak()) * seconds).ceil()
            + (per_distance * distance).ceil();
        each * self.cells as f32
    }

    /// About the most particles that its own schedule keeps alive, with every count times `factor`.
    pub fn most_alive(self, factor: f32) -> u64 {
        let Emitter { rate, keep_alive, duration, looping, loop_gap, lifetime, capacity, .. } =
            self.settings;
        // The births of one step are all there at once, however short their lives.
        let life = lifetime.most().clamp(1.0 / 60.0, 1e9);
        let flowing = rate * factor * if *looping { life } else { life.min(*duration) };
        let loops = if *looping { (life / (duration + loop_gap)).ceil().max(1.0) } else { 1.0 };
        let kept = keep_alive.count as f32 * factor;
        let each = (flowing + self.most_fired(life, factor) * loops).max(kept);
        ((each * self.cells as f32) as u64).min((*capacity).into())
    }

    /// The most births by the bursts of one loop within so many seconds. Each count is rounded up.
    fn most_fired(self, seconds: f32, factor: f32) -> f32 {
        let shots =
            |burst: &Burst| (burst.times as f32).min((seconds / burst.every).ceil().max(1.0));
        let count = |burst: &Burst| (burst.count as f32 * factor).ceil();
        self.settings.bursts.iter().map(|burst| count(burst) * shots(burst)).sum()
    }
}
