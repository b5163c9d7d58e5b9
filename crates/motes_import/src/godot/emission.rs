//! When particles are born. A node has `amount` slots, each of which is born once in a cycle.

use bevy_motes::{Align, Burst, Inheritance, Parent};

use super::{animation::Track, source::Source};
use crate::{
    amount::{Amount, short},
    draft::EmitterDraft,
};

/// What a parent asks of its sub-emitter.
pub(super) struct Trigger {
    parent: Parent,
    /// Births at each event, or in each second.
    count: f32,
    /// The pace of the parent's clock, if its velocity takes the place of the child's own.
    pub keeps_velocity: Option<f32>,
}

/// The times of a node that is no sub-emitter, against those of the others in its effect.
#[derive(Default, Clone, Copy)]
pub(super) struct Start {
    /// The seconds that it has run before it is first seen.
    pub prewarm: f32,
    /// When an animation turns it on.
    pub cue: f32,
}

fn slots(source: &Source) -> f32 {
    (source.node.count("amount", 8) as f32 * source.node.fraction("amount_ratio", 1.0)).round()
}

pub(super) fn lifetime(source: &Source, tracks: &[Track], draft: &mut EmitterDraft) {
    let shortest = 1.0 - source.process.fraction("lifetime_randomness", 0.0);
    draft.lifetime = Amount::between(shortest, 1.0).times(source.cycle).value();
    if !source.node.flag("interpolate", true) && source.step_rate() < 30.0 {
        source.reading.approximate("fixed_fps", "it moves smoothly");
    }
    source.node.ignore(&["emitting", "fixed_fps"]);
    for track in tracks.iter().filter(|it| it.node == source.id && it.property != "emitting") {
        source.reading.approximate(
            &track.property,
            format_args!(
                "it stays as it is saved, and the animation `{}` changes it",
                track.animation
            ),
        );
    }
}

pub(super) fn on_its_own(source: &Source, tracks: &[Track], draft: &mut EmitterDraft) -> Start {
    let (count, cycle, repeats) = (slots(source), source.cycle, !source.node.is_on("one_shot"));
    let window = cycle * (1.0 - source.node.fraction("explosiveness", 0.0));
    if !source.node.flag("visible", true) {
        source.reading.approximate("visible", "it is hidden in the scene, and is shown here");
    }
    draft.make_room(count);
    if window < 0.002 || (count <= 1.0 && !repeats) {
        draft.bursts = vec![Burst::from(count as u32)];
        if repeats {
            (draft.duration, draft.looping) = (short(cycle), true);
        }
    } else if window == cycle && repeats {
        draft.rate = short(count / cycle);
    } else {
        (draft.duration, draft.looping) = (short(window), repeats);
        draft.loop_gap = if repeats { short(cycle - window) } else { 0.0 };
        // If it is rounded up, there is one birth too many.
        let rate = count / draft.duration;
        draft.rate = if repeats || (short(rate) - rate).abs() < 1e-7 * rate {
            short(rate)
        } else {
            just_under(rate, count)
        };
    }
    if source.node.fraction("randomness", 0.0) > 0.0 && window >= 0.002 {
        source.reading.approximate("randomness", "births are evenly spaced");
    }

    let mut start = Start { prewarm: source.node.number("preprocess", 0.0).max(0.0), cue: 0.0 };
    // After one cycle, each is like the last.
    if repeats && start.prewarm > 2.0 * cycle {
        start.prewarm = cycle + if draft.looping { start.prewarm % cycle } else { 0.0 };
    }
    let mut switches = tracks.iter().filter(|it| it.node == source.id && it.property == "emitting");
    if let Some((track, (on, off))) = switches.find_map(|it| Some((it, it.on_and_off()?))) {
        start.cue = on;
        if let Some(off) =
            off.filter(|&off| off > on + 0.002 && draft.duration.is_infinite() && repeats)
        {
            draft.duration = short(off - on);
        }
        source.reading.approximate(
            "emitting",
            format_args!(
                "the animation `{}` starts it at {} s; the effect starts with its first emitter",
                track.animation,
                short(on)
            ),
        );
    }
    start
}

/// A short rate that has less than one birth fewer in all.
fn just_under(rate: f32, count: f32) -> f32 {
    let unit =
        10f32.powi((0.5 * rate / count).log10().floor().min(rate.log10().floor() - 3.0) as i32);
    let digits = (-unit.log10().round()).max(0.0) as usize;
    format!("{:.digits$}", (rate / unit).floor() * unit).parse().unwrap_or(rate)
}

pub(super) fn as_sub_emitter(source: &Source, trigger: &Trigger, draft: &mut EmitterDraft) {
    source.node.ignore(&["one_shot", "explosiveness", "randomness", "preprocess"]);
    draft.capacity = (slots(source) as u32).min(16_000_000);
    draft.part.parent = trigger.parent.clone();
    match trigger.parent {
        Parent::Along(_) => draft.rate = short(trigger.count),
        _ => draft.bursts = vec![Burst::from(trigger.count as u32)],
    }
}

/// What a node asks of its sub-emitter, if it has one. `name` is its emitter's.
pub(super) fn trigger_of(source: &Source, name: &str) -> Option<Trigger> {
    let process = &source.process;
    let from = Inheritance { emitter: name.into(), ..Inheritance::default() };
    let counts = ["end", "collision", "start"]
        .map(|event| process.count(&format!("sub_emitter_amount_at_{event}"), 1) as f32);
    let frequency = (process.number("sub_emitter_frequency", 4.0).max(0.0) * source.pace)
        .min(source.step_rate());
    let keeps_velocity = process.is_on("sub_emitter_keep_velocity").then_some(source.pace);
    let (parent, count) = match process.choice("sub_emitter_mode", &[0, 1, 2, 3, 4]) {
        1 => (Parent::Along(from), frequency),
        2 => (Parent::OnDeath(from), counts[0]),
        3 => (Parent::OnHit(Inheritance { align: Align::Effect, ..from }), counts[1]),
        4 => (Parent::OnBirth(from), counts[2]),
        _ => return None,
    };
    Some(Trigger { parent, count, keeps_velocity })
}
