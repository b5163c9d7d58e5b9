//! Another file starts afresh, and a new version of the same one keeps what it can.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::{harness::*, reload::replace};

fn named(path: &str, fields: &str) -> EffectAsset {
    EffectAsset::from_bytes(path, one_emitter(fields).as_bytes(), |_| unreachable!()).unwrap()
}

/// Plays some emitters for a second, and then loads others in their place.
fn reloaded(sim: &mut Sim, old: &str, new: &str) -> Entity {
    let handle = sim.add(read(format!("(emitters: [{old}])")).unwrap());
    let effect = sim.spawn(ParticleEffect(handle.clone()));
    sim.run(1.0);
    replace(sim, &handle, &format!("(emitters: [{new}])"));
    sim.run(0.5);
    effect
}

fn another_effect_starts_afresh(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let cases = [("b.effect.ron", ""), ("b.effect.ron", r#"name: "x","#), ("a.effect.ron", "")];
    for (path, name) in cases {
        let old = sim.add(named("a.effect.ron", &format!("{name} rate: 10")));
        let effect = sim.spawn(ParticleEffect(old));
        sim.run(0.3);
        sim.edit::<ParticleEffect>(effect).0 =
            sim.add(named(path, &format!("{name} bursts: [50]")));
        crate::offscreen::advance(&mut sim, default());
        sim.run(0.1);
        assert_eq!(sim.pool(effect).len(), 50, "{path} {name}");
        near(sim.get::<Playback>(effect).time() as f32, 0.1, 1e-4);
    }
}

#[test]
fn unnamed_emitters_keep_their_own_particles_when_others_come_and_go() {
    let [a, b, c] = [10, 20, 40].map(|rate| format!("(rate: {rate}, lifetime: 9)"));
    let edited = "(rate: 20, lifetime: 9, size: 2)";
    for (new, expected) in [
        (format!("{b}, {c}"), &[30, 60][..]),
        (format!("{c}, {a}, {b}"), &[60, 15, 30]),
        (format!("(rate: 2, lifetime: 9), {a}, {b}, {c}"), &[1, 15, 30, 60]),
        (format!("{a}, {edited}, {c}"), &[15, 30, 60]),
        (format!("{edited}, {a}"), &[30, 15]),
    ] {
        let mut sim = Sim::new();
        let effect = reloaded(&mut sim, &format!("{a}, {b}, {c}"), &new);
        let alive = |nth| sim.pool(sim.part(effect, &format!("emitter{nth}"))).len();
        assert_eq!((0..expected.len()).map(alive).collect::<Vec<_>>(), expected, "{new}");
        assert_eq!(sim.all::<Emitter>().len(), expected.len());
    }
}

#[test]
fn bursts_that_are_added_to_a_playing_effect_are_seen() {
    let mut sim = Sim::new();
    let stream = "(rate: 10, lifetime: 9)";
    let added =
        reloaded(&mut sim, stream, &format!("(bursts: [(time: 0.2, count: 50)]), {stream}"));
    assert_eq!(["emitter0", "emitter1"].map(|it| sim.pool(sim.part(added, it)).len()), [50, 15]);
    let changed = reloaded(&mut sim, stream, "(bursts: [50], lifetime: 9)");
    assert_eq!(sim.pool(changed).len(), 60);
    let restyled = reloaded(&mut sim, "(bursts: [5], lifetime: 9)", "(bursts: [5], lifetime: 8)");
    assert_eq!(sim.pool(restyled).tally().born, 5);
}

#[test]
fn a_swap_leaves_a_stopped_effect_stopped_and_a_reload_replays_a_finished_one() {
    let mut sim = Sim::new();
    let idle = sim.play("bursts: [2]");
    sim.world_mut().entity_mut(idle).insert(Playback::on_demand());
    let finished = reloaded(&mut sim, "(bursts: [2], lifetime: 0.1)", "(bursts: [3])");
    assert_eq!(sim.pool(finished).len(), 3);

    sim.edit::<ParticleEffect>(idle).0 = sim.add(named("b.effect.ron", "bursts: [7]"));
    sim.run(0.1);
    assert_eq!(sim.pool(idle).len(), 0);
    sim.world_mut().write_message(EffectBurst::new(idle, Vec3::ZERO));
    sim.run(0.1);
    assert_eq!(sim.pool(idle).len(), 7);
}

on_both_back_ends!(another_effect_starts_afresh);
