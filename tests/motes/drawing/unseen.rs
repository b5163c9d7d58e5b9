//! Effects that are out of view.

use bevy::ecs::entity_disabling::Disabled;

use super::*;

const FIRE: &str = r#"emitters: [(rate: 60, lifetime: 2, speed: 1, size: 0.3, shape: Sphere(0.5), look: Billboard(Square))]"#;

fn paused(studio: &mut Studio) -> usize {
    let world = studio.world_mut();
    world.query_filtered::<(), (With<Particles>, With<Disabled>)>().iter(world).count()
}

fn look_at(studio: &mut Studio, view: &View, x: f32) {
    studio.edit::<Transform>(view.camera).translation.x = x;
}

/// Two alike, of which the second pauses. The camera has looked away for as long as it waits to.
fn twins(studio: &mut Studio, view: &View, body: &str) -> [Entity; 2] {
    let both =
        ["Play", "Pause"].map(|mode| studio.play_file(&format!("(when_unseen: {mode}, {body})")));
    for effect in both {
        studio.change(effect, Playback::default().with_seed(7));
    }
    studio.shoot(view);
    studio.run(2.0);
    look_at(studio, view, 100.0);
    studio.run(1.2);
    both
}

#[test]
fn after_a_short_absence_an_effect_is_as_if_it_had_played_on() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let [playing, pausing] = twins(&mut studio, &view, FIRE);
    studio.run(1.0);
    assert_eq!(paused(&mut studio), 1);

    look_at(&mut studio, &view, 0.0);
    studio.frame();
    assert_eq!(paused(&mut studio), 0);
    assert_eq!(studio.pool(pausing).tally(), studio.pool(playing).tally());
    for (own, other) in studio.positions(pausing).into_iter().zip(studio.positions(playing)) {
        near3(own, other, 1e-5);
    }
}

#[test]
fn after_a_long_one_it_is_drawn_in_the_first_frame_and_has_simulated_one_lifetime() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let [playing, pausing] = twins(&mut studio, &view, FIRE);
    studio.run(6.0);
    studio.change(playing, Visibility::Hidden);
    look_at(&mut studio, &view, 0.0);
    studio.frame();
    assert!(studio.stats().uploaded >= 120 && studio.snap(&view).lit_area() > 3.0);
    let time = |effect| studio.get::<Playback>(effect).time() as f32;
    near(time(pausing), time(playing), 1e-4);
    // It was away for 6.2 s, of which it has left out all but 2.
    let born = |effect| studio.pool(effect).tally().born as f32;
    near(born(playing) - born(pausing), 60.0 * 4.2, 3.0);
}

#[test]
fn one_that_ends_or_is_stopped_or_lights_the_view_plays_on() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let [_, ending] = twins(&mut studio, &view, &FIRE.replace("rate: 60", "rate: 60, duration: 3"));
    twins(&mut studio, &view, &FIRE.replace("rate: 60", "rate: 60, lights: (range: 99)"));
    assert_eq!(paused(&mut studio), 0);
    assert!(studio.get::<Playback>(ending).is_finished());

    let [_, stopped] = twins(&mut studio, &view, FIRE);
    assert_eq!(paused(&mut studio), 1);
    studio.edit::<Playback>(stopped).stop();
    studio.run(2.1);
    assert!(studio.get::<Playback>(stopped).is_finished());
}

#[test]
fn an_effect_on_the_gpu_is_culled_and_comes_back_at_once() {
    let mut studio = Studio::on(Backend::Gpu);
    let view = studio.view_2d();
    let effect = studio.play_file(&format!("({FIRE})"));
    studio.shoot(&view);
    studio.run(1.0);
    assert_eq!(studio.stats().draw_calls, 1);
    look_at(&mut studio, &view, 100.0);
    assert_eq!(studio.stats().draw_calls, 0);

    // Its bounds are still those of its old place.
    studio.edit::<Transform>(effect).translation.x = 100.0;
    studio.change(effect, bevy_motes::Teleported);
    studio.run(2.0 / 60.0);
    assert!(studio.snap(&view).lit_area() > 0.0);
}
