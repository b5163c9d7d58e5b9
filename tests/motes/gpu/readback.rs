//! What comes back from the GPU, a few frames late.

use bevy_motes::ParticleBounds;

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
fn hits_and_deaths_come_back_up_to_a_bound() {
    let mut studio = listening();
    let floor = studio.spawn(ParticleCollider::default());
    let rain = |count: u32| {
        one_emitter(&format!(
            "bursts: [{count}], lifetime: 9, size: 0, position: (2, 1, 0), velocity: (y: -9),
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

    studio.play_on(Backend::Gpu, &rain(5000));
    studio.start();
    studio.run(0.3);
    let heard = studio.world().resource::<Heard>();
    assert_eq!(heard.hits.len() + heard.deaths.len(), 1024);
}

#[test]
fn a_light_follows_its_particle() {
    let mut studio = Studio::new();
    studio.play_on(
        Backend::Gpu,
        &one_emitter("bursts: [1], lifetime: 2, velocity: (x: 1), lights: (count: 1)"),
    );
    studio.start();
    studio.run(1.0);
    let [light] = studio.all::<PointLight>()[..] else { panic!("there is not one light") };
    near3(studio.get::<GlobalTransform>(light).translation(), Vec3::X, 0.08);
}
