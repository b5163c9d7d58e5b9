//! The jobs that are done at a size, and at ten times that size.

use std::time::Duration;

use bevy::{log::LogPlugin, prelude::*};
use bevy_motes::{BackendStatus, GpuStats, prelude::*};

use super::{
    cost::{Cost, FRAME, effect, read, server},
    offscreen::{self, advance},
    scenes,
};

pub struct Series {
    pub name: &'static str,
    /// The smaller of its two sizes.
    pub size: u32,
    pub measure: fn(u32) -> Cost,
}

pub const SERIES: [Series; 10] = [
    Series { name: "heap", size: 2000, measure: |size| played(10, scenes::heap, size) },
    Series { name: "pellets", size: 200, measure: |size| played(10, scenes::pellets, size) },
    Series { name: "fast-balls", size: 2000, measure: |size| played(10, scenes::fast_balls, size) },
    Series {
        name: "among-colliders",
        size: 200,
        measure: |size| played(20, scenes::among_colliders, size),
    },
    Series { name: "far-cloths", size: 40, measure: |size| played(20, scenes::far_cloths, size) },
    Series {
        name: "local-fields",
        size: 300,
        measure: |size| played(60, scenes::local_fields, size),
    },
    Series { name: "own-fields", size: 300, measure: |size| played(60, scenes::own_fields, size) },
    Series { name: "parameters", size: 25, measure: check },
    Series { name: "prewarm", size: 100, measure: prewarm },
    Series { name: "gpu-sub-emitters", size: 200, measure: gpu_sub_emitters },
];

fn played(frames: u32, scene: fn(&mut World, u32), size: u32) -> Cost {
    Cost::of_scene(frames, |world| scene(world, size))
}

/// Reads and checks a file in which each parameter has a range, and four emitters that follow it.
fn check(parameters: u32) -> Cost {
    let declare = |nth| format!(r#""p{nth}": (value: 2, range: (1, 9)),"#);
    let follow = |nth| format!(r#"(rate: "p{nth}", lifetime: "p{nth}"),"#).repeat(4);
    let text = format!(
        "(parameters: {{{}}}, emitters: [{}])",
        (0..parameters).map(declare).collect::<String>(),
        (0..parameters).map(follow).collect::<String>(),
    );
    let load = || read(&text).unwrap_or_else(|error| panic!("{error}"));
    Cost::quickest(|| Cost::of(|| _ = load().warnings()))
}

/// What one prewarm of 10 s adds to the frames of a game that has other effects.
fn prewarm(others: u32) -> Cost {
    let mut app = server();
    scenes::own_fields(app.world_mut(), others);
    (0..10).for_each(|_| advance(&mut app, FRAME));
    let text = "(prewarm: 10, emitters: [(rate: 500, lifetime: 2, speed: 1, forces: [Curl])])";
    let effect = effect(app.world_mut(), text);
    let mut frames = 0;
    let with = Cost::quickest(|| {
        let entity = app.world_mut().spawn(effect.clone()).id();
        let cost = Cost::of(|| frames = start(&mut app, entity));
        app.world_mut().despawn(entity);
        cost
    });
    let idle = |app: &mut App| (0..frames).for_each(|_| advance(app, Duration::ZERO));
    let without = Cost::quickest(|| Cost::of(|| idle(&mut app)));
    Cost { milliseconds: with.milliseconds - without.milliseconds, ..with }
}

/// Runs frames that take no time until an effect has started, and returns how many.
fn start(app: &mut App, effect: Entity) -> u32 {
    let mut frames = 0;
    while !app.world().get::<Playback>(effect).is_some_and(Playback::has_started) {
        advance(app, Duration::ZERO);
        frames += 1;
    }
    frames
}

/// Each death makes 200 sparks. A frame has four steps, so counts come back four steps late. The
/// memory is the device's.
fn gpu_sub_emitters(deaths_a_second: u32) -> Cost {
    let mut app = App::new();
    app.add_plugins((offscreen::plugins().disable::<LogPlugin>(), MotesPlugin::default()));
    app.finish();
    app.cleanup();
    let text = format!(
        r#"(backend: Gpu, emitters: [(name: "shells", rate: {deaths_a_second}, lifetime: 0.5, speed: 5),
            (parent: OnDeath("shells"), bursts: [200], lifetime: 0.5, speed: 2, capacity: 4000000)])"#
    );
    let effect = effect(app.world_mut(), &text);
    let entity = app.world_mut().spawn(effect).id();
    start(&mut app, entity);
    let mut bytes = 0;
    let mut play = |frames: u32| {
        for _ in 0..frames {
            advance(&mut app, 4 * FRAME);
            bytes = app.world().resource::<GpuStats>().memory.max(bytes);
        }
    };
    play(20);
    let cost = Cost::of(|| play(10));
    let fallback = app.world().get::<BackendStatus>(entity).and_then(BackendStatus::fallback);
    assert_eq!(fallback, None, "it must run on the GPU");
    Cost { bytes, ..cost }
}
