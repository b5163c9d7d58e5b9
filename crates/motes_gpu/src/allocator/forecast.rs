//! Works out the most particles that a pool can have after a step, which is what it gets memory for.
//!
//! The true counts are on the GPU, and come back late. So a pool is taken to have its last known count,
//! plus all that may have been born since. For a sub-emitter that is far too many: every parent may
//! have died since, and few have. It is given an allowance instead, by what it has needed so far, and
//! births that exceed the allowance wait for the next readback to raise it.

use motes_core::{emission, lowered::Trigger};
use motes_ecs::StepInputs;

use super::slots::{Role, Slot, SlotAllocator};
use crate::layout::MAX_COUNT;

/// The most spawn events that one sub-emitter emits from at a time.
pub const MAX_SPAWN_EVENTS: u32 = emission::MAX_EVENTS as u32;

/// The most steps' hits that memory is set aside for, if every particle hits something in each.
pub const HIT_STEPS: u32 = 4;

/// The particles that the sub-emitters together may have beyond their forecasts, and the least that
/// each may. So only a large surge of births has to wait.
const SHARED_SLACK: usize = 1 << 16;
const MIN_SLACK: usize = 512;

/// Until its births have been measured, a trail has memory for parents that move this far in a step.
const ASSUMED_STEP_DISTANCE: f32 = 2.0;
/// The slack of a trail is for parents that move this much farther, as they do in a world of pixels.
const FASTEST_FACTOR: f32 = 64.0;
/// Once they have, it has memory for parents that move this many times as fast as they did.
const SPEED_MARGIN: f32 = 3.0;

/// Each sub-emitter's part of the slack.
pub fn slack_among(sub_emitters: usize) -> u64 {
    (SHARED_SLACK / sub_emitters.max(1)).max(MIN_SLACK) as u64
}

/// What is known of the pool that a sub-emitter emits from.
#[derive(Debug, Clone, Copy, Default)]
pub struct Parents {
    /// How many it can have.
    pub most: u32,
    /// How many it had at the latest readback.
    known: u32,
    /// Whether they are spawn events, whose births can wait.
    are_events: bool,
    /// If they are: the births since then, as far as the CPU has timed them, in the pool that sets them off.
    source_births: u64,
}

impl Parents {
    pub fn of(slot: &Slot, slots: &SlotAllocator) -> Self {
        let Some(parent) = slots.parent_of(slot) else { return Self::default() };
        Self {
            most: parent.max_count,
            known: parent.known_count(),
            are_events: parent.role == Role::SpawnEvents,
            source_births: slots.parent_of(parent).map_or(0, |it| it.since_readback().births),
        }
    }
}

/// Sets the `max_count` of a pool of spawn events, which `parents` particles fill.
pub fn forecast_events(slot: &mut Slot, parents: u32, trigger: Trigger, inputs: &StepInputs) {
    // A particle is born and dies once, but it may hit something in every step. An event stays for one
    // step after its last.
    let mut each = 1;
    if trigger == Trigger::OnHit {
        let life = (inputs.emitter.emission().event_duration() / inputs.step.dt).ceil() + 2.0;
        each = slot.since_readback().steps.min(life as u64).min(HIT_STEPS.into()) as u32;
    }
    let max_count = slot.known_count().saturating_add(parents.saturating_mul(each));
    slot.max_count = max_count.min(2 * MAX_SPAWN_EVENTS);
}

/// Sets the `max_count` of a pool that takes this step. Returns its allowance, if it has one.
pub fn forecast(
    slot: &mut Slot,
    population: u64,
    parents: Parents,
    slack: u64,
    inputs: &StepInputs,
) -> Option<u32> {
    let (emission, since) = (inputs.emitter.emission(), slot.since_readback());
    let (steps, time) = (since.steps as f32, since.steps as f32 * inputs.step.dt as f32);
    let counters = slot.snapshot.unwrap_or_default().counters;

    let per_parent = emission.most_births(time, 0.0);
    let mut from_parents = parents.most as f32 * per_parent;
    if !parents.are_events && inputs.emitter.settings().per_distance > 0.0 {
        let moving = |distance| emission.most_births(time, distance * steps);
        let new_parents = parents.most.saturating_sub(parents.known) as f32;
        let measured = SPEED_MARGIN * counters.demand as f32 * steps;
        let fastest = parents.most as f32 * moving(FASTEST_FACTOR * ASSUMED_STEP_DISTANCE);
        from_parents = (measured + new_parents * moving(ASSUMED_STEP_DISTANCE))
            .max(from_parents)
            .max(fastest.min(slack as f32));
    }

    // The dead of a `keep_alive` population stay for one step, beside those that replace them.
    let kept = u64::from(counters.count).max(2 * population);
    let most = kept.saturating_add(since.births).saturating_add(from_parents as u64);
    // Just after the capacity is lowered, the pool may still hold more than it allows.
    let limit = (2 * u64::from(inputs.emitter.settings().capacity)).max(slot.max_count.into());
    let most = most.min(limit).min(MAX_COUNT.into()) as u32;

    // A seek has few readbacks, so its births would wait long.
    let mut allowance = most;
    if parents.are_events && inputs.may_report {
        let rule = inputs.parent.map(|context| context.rule);
        let chance = rule.and_then(|rule| rule.inheritance()).map_or(0.0, |from| from.chance);
        let is_on_birth = rule.and_then(Trigger::of) == Some(Trigger::OnBirth);
        let foreseen = if is_on_birth { parents.source_births as f32 * chance } else { 0.0 };
        let known = u64::from(counters.count);
        let wanted = (known + known.max(slack))
            .saturating_add(u64::from(counters.waiting).saturating_mul(since.steps + 1))
            .saturating_add((1.25 * foreseen * per_parent) as u64);
        allowance = wanted.min(most.into()) as u32;
    }
    let known_step = slot.progress.steps - since.steps;
    slot.max_count = most.min(slot.allowances.peak(allowance, slot.progress.steps, known_step));
    (allowance < most).then_some(allowance)
}
