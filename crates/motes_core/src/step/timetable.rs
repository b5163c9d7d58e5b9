//! When an emitter's births fall.

use crate::effect::Emitter;

/// Keeps rounding from moving a birth on a step's edge into the earlier step.
const MARGIN: f64 = 1e-6;

/// Evenly spaced births within a step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Run {
    /// Seconds from the start of the step to the first.
    pub start: f64,
    /// Seconds between two.
    pub spacing: f64,
    pub count: u64,
}

/// What an emitter remembers between steps about its births.
#[derive(Debug, Clone, Default)]
pub(super) struct Timetable {
    /// How much of a birth must still accrue before the next by `rate`.
    wait: f64,
    /// When `keep_alive` may next give birth.
    next_replacement: f64,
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
    /// Calls `born` with the births from `time` to `time + dt`. Each count is multiplied by
    /// `cells`. Of the `alive` particles, `dying` will not outlast the step.
    pub fn births(
        &mut self,
        emitter: &Emitter,
        (time, dt): (f64, f64),
        cells: u64,
        (alive, dying): (u64, u64),
        mut born: impl FnMut(Run),
    ) {
        let wanted = (u64::from(emitter.keep_alive.count) * cells).min(emitter.capacity.into());
        // The dying are replaced in the same step, so that a population never blinks.
        let lasts = !is_spent(emitter, time + dt + MARGIN);
        let mut missing = wanted.saturating_sub(alive - if lasts { dying } else { 0 });
        for Window { origin, from, to } in windows(emitter, time, time + dt) {
            // Runs are made in the loop's time, and passed on in the step's.
            let mut emit = |start: f64, spacing: f64, count: u64| {
                born(Run { start: origin + start - time, spacing, count });
                count
            };

            let rate = f64::from(emitter.rate) * cells as f64;
            if rate > 0.0 {
                let accrued = rate * (to - from);
                let count = (accrued - self.wait - MARGIN).ceil().max(0.0);
                let count = emit(from + self.wait / rate, 1.0 / rate, count as u64);
                self.wait += count as f64 - accrued;
                missing = missing.saturating_sub(count);
            }

            for burst in &emitter.bursts {
                let (first, every) = (f64::from(burst.time), f64::from(burst.every));
                let fired_by = |t: f64| ((t - first) / every).ceil().min(burst.times.into()) as u32;
                for shot in fired_by(from)..fired_by(to) {
                    let count = u64::from(burst.count) * cells;
                    emit(first + f64::from(shot) * every, 0.0, count);
                    missing = missing.saturating_sub(count);
                }
            }

            let first = from.max(self.next_replacement - origin);
            if missing > 0 && first < to - MARGIN {
                let spacing = f64::from(emitter.keep_alive.interval) / cells as f64;
                let room = ((to - first) / spacing).ceil() as u64;
                let count = emit(first, spacing, missing.min(room));
                self.next_replacement = origin + first + count as f64 * spacing;
                missing -= count;
            }
        }
    }
}

fn windows(emitter: &Emitter, start: f64, end: f64) -> impl Iterator<Item = Window> {
    let (delay, duration) = (f64::from(emitter.delay), f64::from(emitter.duration));
    let period = if emitter.looping { duration + f64::from(emitter.loop_gap) } else { 0.0 };
    let loop_at = |t: f64| if emitter.looping { ((t - delay) / period) as u64 } else { 0 };
    (loop_at(start)..=loop_at(end)).filter_map(move |index| {
        let origin = delay + index as f64 * period;
        let (from, to) = ((start - origin).max(0.0), (end - origin).min(duration));
        (from < to).then_some(Window { origin, from, to })
    })
}

/// Whether no birth can fall at or after `time`.
pub(super) fn is_spent(emitter: &Emitter, time: f64) -> bool {
    let since_start = time - f64::from(emitter.delay);
    // With no bursts, a rate of 0 is a slider that has been turned down, not an end.
    let bursts_only =
        emitter.rate == 0.0 && emitter.keep_alive.count == 0 && !emitter.bursts.is_empty();
    let all_fired = emitter.bursts.iter().all(|burst| {
        let repeats = f64::from(burst.times.saturating_sub(1));
        f64::from(burst.time) + repeats * f64::from(burst.every) < since_start
    });
    !emitter.looping && (since_start >= emitter.duration.into() || (bursts_only && all_fired))
}
