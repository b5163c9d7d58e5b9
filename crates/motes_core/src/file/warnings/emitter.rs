//! Emitters that never emit, and settings that another of the emitter's turns off.

use std::collections::{HashMap, HashSet};

use super::{look, scope::Scope};
use crate::{
    effect::{
        Collision, Effect, EffectEmitter, Emitter, Facing, Lights, Look, Parent, Response, Space,
        Storage, Value,
    },
    format::Step,
};

pub(super) fn check_all(effect: &Effect, root: &mut Scope) {
    let by_name: HashMap<_, _> =
        effect.emitters.iter().map(|it| &it.placement.name).zip(0..).collect();
    let inherited = effect.emitters.iter().filter_map(|it| it.parent.inheritance());
    let followed: HashSet<_> = inherited.filter(|it| it.over_life).map(|it| &it.emitter).collect();
    for (index, part) in effect.emitters.iter().enumerate() {
        if let Some(&parent) = part.parent.inheritance().and_then(|it| by_name.get(&it.emitter)) {
            check_parent_life(effect, [index, parent], root);
        }
        let scope = &mut root.item("emitters", index);
        let parent = part.parent.inheritance().and_then(|from| by_name.get(&from.emitter));
        let parent = parent.map(|&nth| &effect.emitters[nth].emitter);
        match why_silent(part, parent, scope) {
            Some(why) => scope.warn(format!("it never emits: {why}")),
            None => check_emission(&part.emitter, scope),
        }
        check_birth_values(part, scope);
        check_motion(part, scope);
        check_collision(&part.emitter.collision, &mut scope.field("collision"));
        check_against_look(part, followed.contains(&part.placement.name), scope);
        look::check(&part.look, &mut scope.field("look").step(Step::Held));
    }
}

fn why_silent(
    part: &EffectEmitter,
    parent: Option<&Emitter>,
    scope: &mut Scope,
) -> Option<&'static str> {
    let emitter = &part.emitter;
    let has_bursts =
        scope.is_bound("bursts") || emitter.bursts.iter().any(|it| it.count > 0 && it.times > 0);
    let has_flow = !scope.is_zero("rate", emitter.rate)
        || !scope.is_zero("per_distance", emitter.per_distance)
        || !scope.field("keep_alive").is_zero("count", emitter.keep_alive.count);
    let never_hits = parent.is_some_and(|parent| parent.collision.response == Response::Ignore);
    let chance = part.parent.inheritance().map_or(1.0, |from| from.chance);
    if !has_bursts && !has_flow {
        Some("give it a `rate`, `per_distance`, `bursts` or `keep_alive`")
    } else if scope.is_zero("capacity", emitter.capacity) {
        Some("its `capacity` is 0")
    } else if scope.is_zero("parent", chance) {
        Some("its parent's `chance` is 0")
    } else if never_hits && matches!(part.parent, Parent::OnHit(_)) {
        Some("its parent's `response` is `Ignore`, so that hits nothing")
    } else {
        None
    }
}

/// Names a sub-emitter that waits for what its parent's particles never live to see.
fn check_parent_life(effect: &Effect, [index, parent]: [usize; 2], root: &mut Scope) {
    let (part, life) = (&effect.emitters[index], effect.emitters[parent].emitter.lifetime);
    let Emitter { kill, collision, min_size, .. } = &effect.emitters[parent].emitter;
    if root.item("emitters", parent).is_bound("lifetime") {
        return;
    }
    let has_statements = !effect.emitters[parent].emitter.on_step.is_empty()
        || !effect.emitters[parent].emitter.on_hit.is_empty();
    let can_be_killed = has_statements
        || !kill.is_empty()
        || collision.response == Response::Kill
        || *min_size > 0.0;
    let scope = &mut root.item("emitters", index);
    match part.parent {
        Parent::OnDeath(_) if life == Value::FOREVER && !can_be_killed => scope.field("parent").suspect(
            "its parent's particles live `Forever`, so it does nothing unless the game kills them",
        ),
        Parent::Along(_) if part.emitter.delay > life.most() && !scope.is_bound("delay") => {
            scope.field("delay").warn("its parent's particles are dead by then, so it never emits");
        }
        _ => {}
    }
}

fn check_birth_values(part: &EffectEmitter, scope: &mut Scope) {
    if part.look == Look::Hidden || part.emitter.storage == Storage::Entities {
        return;
    }
    for (field, value) in [("lifetime", part.emitter.lifetime), ("size", part.emitter.size)] {
        if scope.is_zero(field, value.most()) {
            scope.field(field).warn("at 0, its particles are never seen");
        }
    }
}

fn check_emission(emitter: &Emitter, scope: &mut Scope) {
    if !emitter.looping {
        scope.ignores(emitter, &["loop_gap"], "without `looping`");
    }
    for (index, burst) in emitter.bursts.iter().enumerate() {
        let scope = &mut scope.item("bursts", index);
        if burst.times == 1 && !scope.is_bound("times") {
            scope.ignores(burst, &["every"], "without `times`");
        }
    }
    let keep_alive = &mut scope.field("keep_alive");
    if keep_alive.is_zero("count", emitter.keep_alive.count) {
        keep_alive.ignores(&emitter.keep_alive, &["interval"], "without a `count`");
    }
    let thinning = &mut scope.field("thinning");
    if emitter.thinning.far.is_infinite() && !thinning.is_bound("far") {
        thinning.ignores(&emitter.thinning, &["near", "least"], "without a `far`");
    }
}

fn check_motion(part: &EffectEmitter, scope: &mut Scope) {
    let emitter = &part.emitter;
    if emitter.space == Space::Local && part.parent == Parent::None {
        scope.ignores(emitter, &["inherit_velocity"], "in `Local` space");
    }
    if emitter.collision.response == Response::Ignore {
        scope.ignores(emitter, &["on_hit"], "with `response: Ignore`");
    }
    if emitter.speed == Value::ZERO && !scope.is_bound("speed") {
        scope.ignores(emitter, &["direction", "spread"], "without a `speed`");
    }
    if scope.is_zero("max_speed", emitter.max_speed) {
        scope.ignores(emitter, &["speed", "velocity"], "with a `max_speed` of 0");
    }
    if emitter.growth >= 1.0 && !scope.is_bound("growth") {
        scope.ignores(emitter, &["min_size"], "without a `growth` below 1");
    }
    // A game can join particles that are entities with springs.
    if !emitter.collision.mutual && emitter.storage == Storage::Pool {
        scope.ignores(emitter, &["mass"], "without `mutual` collision, since forces ignore it");
    }
}

fn check_collision(collision: &Collision, scope: &mut Scope) {
    if collision.response == Response::Ignore {
        scope.ignores(collision, &["report_hits"], "with `response: Ignore`");
    }
    if collision.mutual {
        return;
    }
    scope.ignores(collision, &["substeps"], "without `mutual`");
    if collision.response != Response::Bounce {
        let when = format!("with `response: {:?}`", collision.response);
        scope.ignores(collision, &["restitution", "friction"], &when);
    }
}

/// `is_followed` says whether a sub-emitter takes its colour or its size over life.
fn check_against_look(part: &EffectEmitter, is_followed: bool, scope: &mut Scope) {
    const TURNING: [&str; 2] = ["rotation", "spin"];
    // A game can show particles that are entities in a way of its own.
    let emitter = &part.emitter;
    if emitter.storage == Storage::Entities {
        return;
    }
    let shows_orientation = match &part.look {
        Look::Billboard(sprite) => sprite.facing == Facing::Free,
        look => !matches!(look, Look::Ribbon(_)),
    };
    if !shows_orientation {
        scope.ignores(
            emitter,
            &["orientation", "angular_velocity"],
            "without a mesh or `facing: Free`",
        );
    }
    match &part.look {
        Look::Billboard(sprite) if matches!(sprite.facing, Facing::Velocity(_)) => {
            scope.ignores(emitter, &TURNING, "with `facing: Velocity`");
        }
        Look::Ribbon(_) => scope.ignores(emitter, &TURNING, "in a `Ribbon`"),
        Look::Hidden if part.lights == Lights::None && !is_followed => {
            scope.ignores(emitter, &["color_over_life", "size_over_life"], "with `look: Hidden`");
        }
        _ => {}
    }
}
