//! When an emitter's births fall.

use crate::effect::Emitter;

/// Keeps rounding from moving a birth on a step's edge into the earlier step.
const MARGIN: f64 = 1e-6;

/// Evenly spaced births within a step.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    /// Seconds from the start of the step to the first.
    pub start: f64,
    /// Seconds between two.
    pub spacing: f64,
    /// How many.
    pub count: u64,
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

impl TopUp {
    pub(super) fn of(emitter: &Emitter, (time, dt): (f64, f64), pace: &Pace) -> Self {
        if emitter.keep_alive.count == 0 || pace.repeat == Repeat::Once {
            return Self::default();
        }
        let open = windows(emitter, pace.repeat, time, time + dt)
            .map(|Window { origin, from, to }| (origin + from - time, origin + to - time));
        open.reduce(|first, last| (first.0, last.1)).map_or(Self::default(), |(opens, closes)| {
            Self {
                population: pace.count(emitter.keep_alive.count).min(emitter.capacity.into()),
                opens,
                closes,
                spacing: f64::from(emitter.keep_alive.interval) / pace.cells as f64,
                replaces_dying: !is_spent(emitter, time + dt + MARGIN),
            }
        })
    }
}

/// What an emitter remembers between steps about its births.
#[derive(Debug, Clone, Default)]
pub(super) struct Timetable {
    /// How much of a birth must still accrue before the next by `rate`.
    wait: f64,
    /// Likewise by `per_distance`.
    gap: f64,
    /// When `keep_alive` may next give birth.
    next_replacement: f64,
}

/// How hard an emitter runs in a step.
pub(super) struct Pace {
    /// Each of these emits the whole timetable.
    pub cells: u64,
    /// Multiplies every rate and count.
    pub factor: f64,
    /// How far the emitter moves in the step.
    pub distance: f64,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeat {
    AsSet,
    /// It does not loop, and what would never end is left out.
    Once,
}

impl Pace {
    fn count(&self, count: u32) -> u64 {
        (f64::from(count) * self.factor - 1e-4).ceil() as u64 * self.cells
    }
}

/// The part of a step during which an emitter is emitting, within one of its loops.
struct Window {
    /// When the loop started, on the pool's clock.
    origin: f64,
    /// Seconds into the loop.
    from: f64,
    to: f64,
}

impl Timetable {
    /// Calls `born` with the births from `time` to `time + dt`. `census` has how many are alive, and
    /// how many of those will not outlast the step. Without it, `keep_alive` is left out.
    pub fn births(
        &mut self,
        emitter: &Emitter,
        (time, dt): (f64, f64),
        pace: &Pace,
        census: Option<(u64, u64)>,
        mut born: impl FnMut(Run),
    ) {
        let (cells, once) = (pace.cells as f64, pace.repeat == Repeat::Once);
        let TopUp { population, spacing, replaces_dying, .. } =
            TopUp::of(emitter, (time, dt), pace);
        let rate = if once && emitter.duration.is_infinite() { 0.0 } else { emitter.rate.into() };
        let rate_by_distance = f64::from(emitter.per_distance) * pace.distance / dt;
        let mut missing = census.map_or(0, |(alive, dying)| {
            population.saturating_sub(alive - if replaces_dying { dying } else { 0 })
        });
        for Window { origin, from, to } in windows(emitter, pace.repeat, time, time + dt) {
            // Runs are made in the loop's time, and passed on in the step's.
            let mut emit = |start: f64, spacing: f64, count: u64| {
                born(Run { start: origin + start - time, spacing, count });
                count
            };

            for (rate, wait) in [(rate, &mut self.wait), (rate_by_distance, &mut self.gap)] {
                let rate = rate * cells * pace.factor;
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
                    let count = pace.count(burst.count);
                    emit(first + f64::from(shot) * every, 0.0, count);
                    missing = missing.saturating_sub(count);
                }
            }

            let first = from.max(self.next_replacement - origin);
            if missing > 0 && first < to - MARGIN {
                let room = ((to - first) / spacing).ceil() as u64;
                let count = emit(first, spacing, missing.min(room));
                self.next_replacement = origin + first + count as f64 * spacing;
                missing -= count;
            }
        }
    }
}

fn windows(
    emitter: &Emitter,
    repeat: Repeat,
    start: f64,
    end: f64,
) -> impl Iterator<Item = Window> {
    let (delay, duration) = (f64::from(emitter.delay), f64::from(emitter.duration));
    let looping = emitter.looping && repeat == Repeat::AsSet;
    let period = if looping { duration + f64::from(emitter.loop_gap) } else { 0.0 };
    let loop_at = |t: f64| if looping { ((t - delay) / period) as u64 } else { 0 };
    (loop_at(start)..=loop_at(end)).filter_map(move |index| {
        let origin = delay + index as f64 * period;
        let (from, to) = ((start - origin).max(0.0), (end - origin).min(duration));
        (from < to).then_some(Window { origin, from, to })
    })
}

/// The births by `rate` and by `per_distance` along a parent particle, while its age and the
/// distance that it has flown go from one value to the next. Runs start from the first age, and each
/// comes with a number for its first birth. Nothing is remembered: births fall on whole multiples.
pub(super) fn along(
    emitter: &Emitter,
    factor: f64,
    ages: (f32, f32),
    flown: (f32, f32),
    lifetime: f32,
) -> impl Iterator<Item = (Run, u32)> {
    let since = |age: f32| f64::from(age) - f64::from(emitter.delay);
    let (from, to) = (since(ages.0), since(ages.1));
    let (opens, closes) = (from.max(0.0), to.min(since(lifetime)).min(emitter.duration.into()));
    let measures = [
        (emitter.rate, from, to, 0),
        (emitter.per_distance, flown.0.into(), flown.1.into(), 1 << 31),
    ];
    measures.into_iter().filter_map(move |(density, start, end, numbered_from)| {
        let density = f64::from(density) * factor;
        let rate = density * (end - start) / (to - from);
        let accrued_by = |t: f64| {
            density * if t == to { end } else { start + (end - start) * (t - from) / (to - from) }
        };
        let [first, last] = [opens, closes].map(|t| (accrued_by(t) - MARGIN).ceil());
        (rate > 0.0 && last > first).then(|| {
            let start = (first - density * start) / rate;
            let run = Run { start, spacing: 1.0 / rate, count: (last - first) as u64 };
            (run, (first as u64 as u32).wrapping_add(numbered_from))
        })
    })
}

/// Whether no birth can fall at or after `time`.
pub(super) fn is_spent(emitter: &Emitter, time: f64) -> bool {
    // With no bursts, a rate of 0 is a slider that has been turned down, not an end.
    let flows = emitter.rate > 0.0 || emitter.per_distance > 0.0 || emitter.keep_alive.count > 0;
    !emitter.looping && has_ended(emitter, time, flows || emitter.bursts.is_empty())
}

/// Likewise, for a timetable that is played once.
pub(super) fn is_played_out(emitter: &Emitter, time: f64) -> bool {
    has_ended(emitter, time, emitter.rate > 0.0 && emitter.duration.is_finite())
}

/// How long a timetable that is played once lasts.
pub(super) fn playing_time(emitter: &Emitter) -> f64 {
    let flows = emitter.rate > 0.0 && emitter.duration.is_finite();
    let end = if flows { f64::INFINITY } else { last_shot(emitter).max(0.0) };
    f64::from(emitter.delay) + end.min(emitter.duration.into())
}

fn last_shot(emitter: &Emitter) -> f64 {
    let shots = emitter.bursts.iter().map(|burst| {
        f64::from(burst.time) + f64::from(burst.times.saturating_sub(1)) * f64::from(burst.every)
    });
    shots.fold(f64::NEG_INFINITY, f64::max)
}

fn has_ended(emitter: &Emitter, time: f64, flows: bool) -> bool {
    let since_start = time - f64::from(emitter.delay);
    since_start >= emitter.duration.into() || (!flows && last_shot(emitter) < since_start)
}
