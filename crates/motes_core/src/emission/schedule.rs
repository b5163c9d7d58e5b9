//! When an emitter's births fall.

use crate::effect::{Burst, Emitter};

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
        for Window { origin, from, to } in self.windows(interval) {
            // Times are worked out on the loop's clock, and passed on in the step's.
            let mut emit = |start: f64, spacing: f64, count: u64| {
                if count > 0 {
                    born(BirthTimes { start: origin + start - interval.time, spacing, count });
                }
            };

            let Accumulators { by_time, by_distance, next_replacement } = carried;
            for (rate, wait) in [(rate, by_time), (rate_by_distance, by_distance)] {
                let rate = rate * self.cells as f64 * interval.factor;
                if rate > 0.0 {
                    let accrued = rate * (to - from);
                    let count = (accrued - *wait - MARGIN).ceil().max(0.0);
                    emit(from + *wait / rate, 1.0 / rate, count as u64);
                    *wait += count - accrued;
                    missing = missing.saturating_sub(count as u64);
                }
            }

            for burst in &emitter.bursts {
                let (first, every) = (f64::from(burst.time), f64::from(burst.every));
                let fired_by = |t: f64| ((t - first) / every).ceil().min(burst.times.into()) as u32;
                for shot in fired_by(from)..fired_by(to) {
                    let count = self.scaled(burst.count, interval);
                    emit(first + f64::from(shot) * every, 0.0, count);
                    missing = missing.saturating_sub(count);
                }
            }

            let first = from.max(*next_replacement - origin);
            if missing > 0 && first < to - MARGIN {
                let count = missing.min(((to - first) / top_up.spacing).ceil() as u64);
                emit(first, top_up.spacing, count);
                *next_replacement = origin + first + count as f64 * top_up.spacing;
                missing -= count;
            }
        }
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
    /// distance that it has travelled go from one value to the next. Times start from the first age,
    /// and come with a number for their first birth. Nothing is carried over: births fall on whole
    /// multiples.
    pub(super) fn births_along(
        self,
        factor: f64,
        ages: [f32; 2],
        distances: [f32; 2],
        lifetime: f32,
    ) -> impl Iterator<Item = (BirthTimes, u32)> + use<> {
        let emitter = self.settings;
        let since = |age: f32| f64::from(age) - f64::from(emitter.delay);
        let [from, to] = ages.map(since);
        let (opens, closes) = (from.max(0.0), to.min(since(lifetime)).min(emitter.duration.into()));
        let measures = [
            (emitter.rate, [from, to], 0),
            (emitter.per_distance, distances.map(f64::from), 1 << 31),
        ];
        let factor = self.cells as f64 * factor;
        measures.into_iter().filter_map(move |(density, [start, end], numbered_from)| {
            let density = f64::from(density) * factor;
            let rate = density * (end - start) / (to - from);
            let accrued_by = |t: f64| {
                density
                    * if t == to { end } else { start + (end - start) * (t - from) / (to - from) }
            };
            let [first, last] = [opens, closes].map(|t| (accrued_by(t) - MARGIN).ceil());
            let times = BirthTimes {
                start: (first - density * start) / rate,
                spacing: 1.0 / rate,
                count: (last - first) as u64,
            };
            let number = (first as u64 as u32).wrapping_add(numbered_from);
            (rate > 0.0 && last > first).then_some((times, number))
        })
    }

    fn scaled(self, count: u32, interval: &Interval) -> u64 {
        (f64::from(count) * interval.factor - 1e-4).ceil() as u64 * self.cells
    }

    fn windows(self, interval: &Interval) -> impl Iterator<Item = Window> + use<> {
        let (emitter, start, end) = (self.settings, interval.time, interval.time + interval.dt);
        let (delay, duration) = (f64::from(emitter.delay), f64::from(emitter.duration));
        let looping = emitter.looping && interval.repeat == Repeat::AsSet;
        let period = if looping { duration + f64::from(emitter.loop_gap) } else { 0.0 };
        let loop_at = |t: f64| if looping { ((t - delay) / period) as u64 } else { 0 };
        (loop_at(start)..=loop_at(end)).filter_map(move |index| {
            let origin = delay + index as f64 * period;
            let (from, to) = ((start - origin).max(0.0), (end - origin).min(duration));
            (from < to).then_some(Window { origin, from, to })
        })
    }
}

/// For how long.
impl Emission<'_> {
    /// Whether no birth can fall at or after `time`.
    pub fn is_spent(self, time: f64) -> bool {
        let emitter = self.settings;
        // With no bursts, a rate of 0 is a slider that has been turned down, not an end.
        let flows =
            emitter.rate > 0.0 || emitter.per_distance > 0.0 || emitter.keep_alive.count > 0;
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
        self.settings.rate > 0.0 && self.settings.duration.is_finite()
    }

    fn last_shot(self) -> f64 {
        let shots = self.settings.bursts.iter().map(|burst| {
            f64::from(burst.time)
                + f64::from(burst.times.saturating_sub(1)) * f64::from(burst.every)
        });
        shots.fold(f64::NEG_INFINITY, f64::max)
    }

    fn has_ended(self, time: f64, flows: bool) -> bool {
        let since_start = time - f64::from(self.settings.delay);
        since_start >= self.settings.duration.into() || (!flows && self.last_shot() < since_start)
    }
}

/// At most how many.
impl Emission<'_> {
    /// The most births of one playing within so many seconds, in which it moves so far.
    pub fn most_births(self, seconds: f32, distance: f32) -> f32 {
        let Emitter { rate, per_distance, .. } = self.settings;
        let each = self.most_fired(seconds, 1.0)
            + (rate * seconds).ceil()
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
