//! A particle is seen for its whole life, where it is at the frame's time.

use std::time::Duration;

use bevy::prelude::*;
use bevy_motes::{ShiftParticles, prelude::*};

use crate::{
    drawing::{Shot, Studio, View},
    harness::*,
};

on_both_back_ends!(drawing_keeps_up_with_the_frame);

const SQUARE: &str = "look: Billboard(shape: Square)";

/// They share an app, which is slow to start.
fn drawing_keeps_up_with_the_frame(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_2d();
    // With the shaders compiled, each effect starts in the frame that it is spawned.
    for look in [SQUARE, "look: Billboard(shape: Square, facing: Velocity(0))"] {
        for space in ["World", "Local"] {
            studio.play(&format!("bursts: [1], lifetime: 9, space: {space}, {look}"));
        }
    }
    studio.shoot(&view);
    for case in [
        a_short_life_is_drawn_in_each_of_its_frames,
        a_life_between_two_frames_is_drawn_once,
        a_stream_touches_its_nozzle,
        a_sprite_keeps_its_heading_when_it_stops,
        a_shift_of_the_origin_shows_in_its_own_frame,
    ] {
        studio.clear();
        case(&mut studio, &view);
    }
}

/// A frame's length is rounded up, so that no step comes late.
fn frame(studio: &mut Studio, fps: u32) {
    studio.advance(Duration::from_nanos(1_000_000_000u64.div_ceil(fps.into())));
}

/// The least and the greatest x and y that are lit.
fn extent(shot: &Shot) -> Rect {
    let lit = shot.0.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 0);
    lit.fold(Rect::EMPTY, |all, (x, y, _)| {
        let corner = vec2(x as f32 - 50.0, 49.0 - y as f32) / 10.0;
        all.union(Rect::from_corners(corner, corner + 0.1))
    })
}

fn a_short_life_is_drawn_in_each_of_its_frames(studio: &mut Studio, view: &View) {
    for fps in [30, 60, 240] {
        let lives = [(-3.0, 0.016), (0.0, 0.04), (3.0, 0.022f32)];
        let flash = studio
            .play(&format!("bursts: [1], lifetime: 0.016, size: 1, position: (x: -3), {SQUARE}"));
        studio.change(flash, Playback::once());
        studio.play(&format!("bursts: [1], lifetime: 0.04, size: 1, space: Local, {SQUARE}"));
        let last = studio
            .play(&format!("bursts: [1], lifetime: 0.022, size: 1, position: (x: 3), {SQUARE}"));
        // A frame of two steps shows the start of its second.
        let late = if fps == 30 { 1.0 / 60.0 } else { 0.0 };
        let mut frames = [0; 3];
        for _ in 0..(fps / 15).max(3) {
            frame(studio, fps);
            let shot = studio.snap(view);
            for (count, (x, _)) in frames.iter_mut().zip(lives) {
                *count += u32::from(shot.at(x, 0.0)[0] > 0);
            }
        }
        assert_eq!(
            frames,
            lives.map(|(_, life)| ((life - late) * fps as f32).ceil().max(1.0) as u32),
            "at {fps} fps"
        );
        assert_eq!(studio.pool(last).tally().died, 1);
        studio.clear();
    }
}

fn a_life_between_two_frames_is_drawn_once(studio: &mut Studio, view: &View) {
    // It lives from 0.02 s to 0.022 s, and the frames show the moments 0.01 s and 0.0267 s.
    studio.play(&format!("bursts: [(count: 1, time: 0.02)], lifetime: 0.002, size: 1, {SQUARE}"));
    studio.advance(Duration::from_millis(10));
    let areas = [(); 3].map(|()| {
        frame(studio, 60);
        studio.snap(view).lit_area()
    });
    assert_eq!(areas, [0.0, 1.0, 0.0]);
    studio.advance(Duration::from_nanos(6_666_667));

    // With a frame at the start of each step, this one is born and dies after the frame of its step.
    studio.play(&format!("bursts: [(count: 1, time: 0.02)], lifetime: 0.002, size: 1, {SQUARE}"));
    let areas = [(); 3].map(|()| {
        frame(studio, 60);
        studio.snap(view).lit_area()
    });
    assert_eq!(areas, [0.0, 1.0, 0.0]);
}

fn a_stream_touches_its_nozzle(studio: &mut Studio, view: &View) {
    for fps in [60, 180] {
        let stream = format!("rate: 600, size: 0.3, {SQUARE}");
        let flame = studio
            .play(&format!("{stream}, lifetime: 0.3, velocity: (x: -2), inherit_velocity: 1"));
        let smoke = studio.play(&format!("{stream}, lifetime: 0.3, position: (y: 2)"));
        let mut x = 0.0;
        for nth in 0..fps * 2 / 5 + 3 {
            x += 100.0 / fps as f32;
            for entity in [flame, smoke, view.camera] {
                studio.edit::<Transform>(entity).translation.x = x;
            }
            frame(studio, fps);
            if nth >= fps * 2 / 5 {
                let shot = studio.snap(view);
                let lit = |y: f32| {
                    (-49..50).filter(|&x| shot.at(x as f32 / 10.0, y)[0] > 0).collect::<Vec<_>>()
                };
                // The flame is 0.6 long, and a sprite reaches 0.15 beyond each end of it.
                let flame = lit(0.0);
                assert!(
                    flame.contains(&0) && (8..=10).contains(&flame.len()),
                    "{flame:?} at {fps} fps"
                );
                assert!((-49..=-1).all(|x| lit(2.0).contains(&x)), "{:?} at {fps} fps", lit(2.0));
                assert!(extent(&shot).max.x < 0.25);
            }
        }
        studio.clear();
        studio.edit::<Transform>(view.camera).translation.x = 0.0;
    }
}

fn a_sprite_keeps_its_heading_when_it_stops(studio: &mut Studio, view: &View) {
    // It is a quarter as wide as it is long, and flies along x.
    let arrow = "bursts: [1], lifetime: 9, size: 2, look: Billboard(shape: Square, aspect: 0.25, facing: Velocity(0))";
    let wall = "shape: Box(1, 99, 9), position: (x: 1.5)";
    for (motion, colliders) in [
        ("velocity: (x: 2), forces: [Damping(20)]", String::new()),
        ("velocity: (x: 20), forces: [Drag(500)]", String::new()),
        (
            "velocity: (x: 99), forces: [Gravity], collision: (response: Stick, radius: 0)",
            format!("({wall})"),
        ),
        (
            "velocity: (x: 99), collision: (response: Stick, radius: 0)",
            format!("({wall}, motion: [Path(keys: [(time: 0), (time: 1, offset: (y: 3))])])"),
        ),
    ] {
        studio.play_file(&format!(
            "(version: 1, emitters: [({arrow}, {motion})], colliders: [{colliders}])"
        ));
        studio.run(0.3);
        let size = extent(&studio.snap(view)).size();
        assert!(size.abs_diff_eq(vec2(2.0, 0.5), 0.11), "{size} with {motion}");
        studio.clear();
    }
}

fn a_shift_of_the_origin_shows_in_its_own_frame(studio: &mut Studio, view: &View) {
    let effect = studio.play(&format!("bursts: [1], lifetime: 9, size: 1, {SQUARE}"));
    studio.run(0.1);
    studio.world_mut().commands().queue(ShiftParticles(Vec3::X * 3.0));
    studio.edit::<Transform>(effect).translation.x += 3.0;
    studio.world_mut().flush();
    for _ in 0..2 {
        near(extent(&studio.snap(view)).center().x, 3.0, 0.01);
        studio.frame();
    }
}

#[test]
fn steps_that_are_slower_than_the_real_clock_are_not_caught_up() {
    #[derive(Resource, Default)]
    struct Steps(u32);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, MotesPlugin::default())).init_resource::<Steps>();
    app.add_systems(MotesStep, |mut steps: ResMut<Steps>| {
        steps.0 += 1;
        std::thread::sleep(std::time::Duration::from_millis(40));
    });
    app.world_mut().spawn(Emitter::default());
    while app.world().resource::<Steps>().0 < 20 {
        app.update();
    }
    // Each frame calls for two steps or more.
    app.insert_resource(Steps(0));
    (0..5).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Steps>().0, 5);
}
