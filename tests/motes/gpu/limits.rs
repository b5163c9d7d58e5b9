//! Counts, the device's limits, and what falls back to the CPU.

use bevy::render::{RenderApp, render_resource::PipelineCache};
use bevy_motes::{FallbackReason, GpuStats};

use super::*;
use crate::{drawing::ONE, reload::replace};

fn cost(studio: &Studio) -> GpuStats {
    *studio.world().resource()
}

#[test]
fn any_number_of_instances_is_simulated_and_drawn_at_one_cost() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let text = format!(
        "(backend: Gpu, emitters: [({ONE}, size: 0.2, look: Billboard(shape: Square, blend: Add))])"
    );
    let handle = studio.add(read(text).unwrap());
    let costs = [1, 63, 64, 65, 257, 1000].map(|count| {
        studio.clear();
        for nth in 0..count {
            let place = (ivec2(nth % 40, nth / 40) - 20).as_vec2() * 0.2 + 0.1;
            studio.spawn((
                ParticleEffect(handle.clone()),
                Transform::from_translation(place.extend(0.0)),
            ));
        }
        studio.start();
        near(studio.shoot(&view).lit_area(), count as f32 * 0.04, 1e-3);
        (studio.stats().draw_calls, cost(&studio).dispatches)
    });
    assert_eq!(costs, [(1, costs[0].1); 6]);
}

#[test]
fn finished_bursts_cost_nothing_and_capacity_is_free() {
    let mut studio = Studio::new();
    studio.view_2d();
    let text = "(backend: Gpu, emitters: [(bursts: [10], capacity: 16000000, lifetime: 0.2)])";
    let handle = studio.add(read(text).unwrap());
    let effects: Vec<Entity> =
        (0..2000).map(|_| studio.spawn(ParticleEffect(handle.clone()))).collect();
    studio.start();
    studio.run(0.1);
    within(cost(&studio).memory, 20_000 * 40..=20_000 * 400);
    studio.run(0.3);
    assert!(effects.iter().all(|&effect| studio.get::<Playback>(effect).is_finished()));
    let drawn = studio.stats();
    assert_eq!((drawn.draw_calls, drawn.uploaded, cost(&studio)), (0, 0, GpuStats::default()));
}

#[test]
fn what_needs_the_cpu_falls_back_and_says_why() {
    let cases = [
        (one_emitter("rate: 60, storage: Entities"), FallbackReason::Entities),
        ("(cloths: [()])".into(), FallbackReason::Cloth),
        (r#"(structures: [(particles: [(name: "a")])])"#.into(), FallbackReason::Springs),
    ];
    let mut studio = Studio::new();
    let effects =
        cases.each_ref().map(|(text, _)| [(); 2].map(|()| studio.play_on(Backend::Gpu, text))[0]);
    let other = studio.play_on(Backend::Gpu, &one_emitter("rate: 60"));
    studio.start();
    studio.run(0.2);
    for (effect, (_, why)) in effects.into_iter().zip(cases) {
        assert_eq!(studio.status(effect).fallback(), Some(why));
        assert!(!studio.pool(effect).is_empty());
        assert_eq!(logged(&why.to_string()).len(), 1, "{why}");
    }
    assert_eq!(studio.status(other).running(), Backend::Gpu);

    let terrain = Mesh3d(studio.world_mut().add_asset(Plane3d::default().mesh().subdivisions(900)));
    studio.spawn((ModelCollider, terrain, Visibility::Hidden));
    studio.run(0.1);
    assert_eq!(studio.status(other).fallback(), Some(FallbackReason::MeshCollider));
}

#[test]
fn editing_a_number_compiles_no_pipeline() {
    let version = |size: u32| {
        format!(
            "(backend: Gpu, emitters: [({ONE}, size: {size}, look: Billboard(shape: Square, brightness: {size}))])"
        )
    };
    let pipelines = |studio: &Studio| {
        studio.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines().count()
    };
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let handle = studio.add(read(version(1)).unwrap());
    studio.spawn(ParticleEffect(handle.clone()));
    studio.start();
    near(studio.shoot(&view).lit_area(), 1.0, 0.01);
    let before = pipelines(&studio);
    replace(&mut studio, &handle, &version(3));
    near(studio.shoot(&view).lit_area(), 9.0, 0.01);
    assert_eq!(pipelines(&studio), before);
}

#[test]
fn webgl2_falls_back_and_draws() {
    let mut studio = Studio::webgl2();
    let view = studio.view_2d();
    let effect = studio
        .play_on(Backend::Gpu, &one_emitter(&format!("{ONE}, size: 2, look: Billboard(Square)")));
    near(studio.shoot(&view).lit_area(), 4.0, 0.01);
    assert_eq!(studio.status(effect).fallback(), Some(FallbackReason::NoCompute));
}

#[test]
fn despawning_a_large_effect_leaves_the_particles_of_the_others() {
    let mut studio = Studio::new();
    let burst = |count: u32| {
        one_emitter(&format!("bursts: [{count}], lifetime: 9, rotation: (10, 90), look: Hidden"))
    };
    let large = studio.play_on(Backend::Gpu, &burst(50_000));
    studio.start();
    studio.run(0.05);
    let small = studio.play_on(Backend::Gpu, &burst(100));
    studio.start();
    studio.run(0.05);
    let (before, memory) = (studio.read_one(small), cost(&studio).memory);
    assert_eq!(before.len(), 100);

    studio.world_mut().despawn(large);
    studio.run(0.1);
    assert_eq!(studio.read_one(small).columns().rotation, before.columns().rotation);
    assert!(cost(&studio).memory < memory / 4);
}
