//! What comes back from the GPU, a few frames late.

use bevy_motes::{Grab, ParticleBounds};

use super::*;

#[derive(Resource, Default)]
struct Heard {
    finished: usize,
    hits: Vec<ParticleHit>,
    deaths: Vec<ParticleDied>,
}

fn listening() -> Studio {
    let mut studio = Studio::new();
    studio
        .init_resource::<Heard>()
        .add_observer(|_: On<EffectFinished>, mut heard: ResMut<Heard>| heard.finished += 1)
        .add_systems(
            Last,
            |mut hits: MessageReader<ParticleHit>,
             mut deaths: MessageReader<ParticleDied>,
             mut heard: ResMut<Heard>| {
                heard.hits.extend(hits.read().cloned());
                heard.deaths.extend(deaths.read().cloned());
            },
        );
    studio
}

#[test]
fn a_cold_burst_is_counted_measured_and_finishes_once() {
    let mut studio = listening();
    studio.view_2d();
    let fields =
        "bursts: [500], lifetime: 0.2, size: 0, shape: Line(from: (1, 2, 3), to: (3, 2, 3))";
    let effect = studio.play_on(Backend::Gpu, &one_emitter(fields));
    // Time passes while the kernels compile.
    while !studio.get::<Playback>(effect).has_started() {
        studio.frame();
    }
    studio.run(0.1);
    assert_eq!((studio.pool(effect).live(), studio.pool(effect).len()), (500, 0));
    let bounds = studio.get::<ParticleBounds>(studio.emitter(effect)).get().unwrap();
    near3(bounds.min.into(), [1.0, 2.0, 3.0], 0.05);
    near3(bounds.max.into(), [3.0, 2.0, 3.0], 0.05);
    assert_eq!(studio.world().resource::<Heard>().finished, 0);
    studio.run(0.2);
    assert_eq!(
        (studio.pool(effect).tally().died, studio.world().resource::<Heard>().finished),
        (500, 1)
    );
    studio.run(0.5);
    assert_eq!(studio.world().resource::<Heard>().finished, 1);
}

#[test]
fn every_hit_and_death_comes_back_before_the_effect_finishes() {
    let mut studio = listening();
    let floor = studio.spawn(ParticleCollider::default());
    let rain = |count: u32| {
        one_emitter(&format!(
            "bursts: [{count}], capacity: {count}, lifetime: 9, size: 0, position: (2, 1, 0), velocity: (y: -9),
        collision: (response: Kill, report_hits: true, report_deaths: true)"
        ))
    };
    let effect = studio.play_on(Backend::Gpu, &rain(30));
    studio.start();
    studio.run(0.3);
    let heard = std::mem::take(&mut *studio.world_mut().resource_mut::<Heard>());
    assert!(heard.hits.iter().map(|hit| hit.source.key).eq(0..30));
    assert!(heard.deaths.iter().map(|death| death.collider).eq([Some(floor); 30]));
    for hit in heard.hits {
        assert_eq!((hit.collider, hit.source.effect, hit.normal), (floor, effect, Vec3::Y));
        near3(hit.position, [2.0, 0.0, 0.0], 1e-3);
        near(hit.speed, 9.0, 1e-3);
    }

    // These take several readbacks. The first effect gives up its slot while its own are waiting.
    let gone = studio.play_on(Backend::Gpu, &rain(9000));
    studio.start();
    while studio.world().resource::<Heard>().hits.is_empty() {
        studio.frame();
    }
    studio.world_mut().despawn(gone);
    let effect = studio.play_on(Backend::Gpu, &rain(30_000));
    studio.world_mut().insert_resource(Heard::default());
    while studio.world().resource::<Heard>().finished == 0 {
        studio.frame();
    }
    let heard = studio.world().resource::<Heard>();
    let hits = heard.hits.iter().map(|hit| hit.source);
    for sources in [hits.collect::<Vec<_>>(), heard.deaths.iter().map(|it| it.source).collect()] {
        assert!(sources.iter().all(|source| source.effect == effect));
        let mut keys: Vec<u32> = sources.iter().map(|source| source.key).collect();
        keys.sort_unstable();
        assert!(keys.into_iter().eq(0..30_000));
    }
}

#[test]
fn lights_follow_their_particles_and_a_grab_drags_one() {
    let mut studio = Studio::new();
    let fields = "bursts: [8], lifetime: 9, velocity: (x: 1), lights: (count: 8)";
    let effects = [(); 40].map(|()| studio.play_on(Backend::Gpu, &one_emitter(fields)));
    studio.start();
    studio.run(1.0);
    let lights = studio.all::<PointLight>();
    assert_eq!(lights.len(), 320);
    for light in lights {
        assert_eq!(*studio.get::<Visibility>(light), Visibility::Inherited);
        near3(studio.get::<GlobalTransform>(light).translation(), Vec3::X, 0.08);
    }

    // Each step leaves 0.7 of the way.
    let (emitter, start) = (studio.emitter(effects[3]), places(&studio.read_one(effects[3])));
    let target = vec3(1.0, 5.0, 0.0);
    studio.change(emitter, Grab::new(2, target));
    studio.run(0.1);
    for (key, place) in places(&studio.read_one(effects[3])).into_iter().enumerate() {
        let dragged = target.lerp(start[key], 0.7f32.powi(6));
        near3(place, if key == 2 { dragged } else { start[key] + 0.1 * Vec3::X }, 1e-3);
    }
}
