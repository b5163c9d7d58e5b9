//! Ribbons and trails.

use bevy_motes::{Picture, RibbonUv};

use super::*;

/// An emitter that moves from x = -4 to 4 in a second.
const SWEEP: &str = "position: (-4, 0, 0), motion: [Path(keys: [(time: 0), (time: 1, offset: (8, 0, 0))], looping: false)], lifetime: 9";

#[test]
fn a_ribbon_has_its_width_and_colour_along_its_length() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    let effect = studio.play(&format!(
        r##"{SWEEP}, per_distance: 0.7, size: 4, look: Ribbon(shape: Square, width_along: [(0, 1), (1, 0.25)],
            color_along: [(0, "#f00"), (1, "#00f")])"##
    ));
    studio.hold_at(effect, 1.0);
    for shot in views.each_ref().map(|view| studio.shoot(view)) {
        // The last particle is at 3.1, and the ribbon goes on to the emitter.
        near(shot.lit_area(), 8.0 * (4.0 + 1.0) / 2.0, 0.3);
        shows(shot.at(1.95, 0.0), [0.75, 0.0, 0.25]);
    }
}

#[test]
fn a_texture_is_stretched_or_tiled_or_follows_life() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let pixels =
        (0..64).flat_map(|x| if x < 32 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }).collect();
    let shape = SpriteShape::Texture(Picture::from_rgba(64, 1, pixels).unwrap());
    // Whether it is red at 1, 3, 5 and 7 from the head. The tail has lived 0.8 of its life.
    for (uv, red) in [
        (RibbonUv::Stretch, [true, true, false, false]),
        (RibbonUv::Tile(4.0), [true, false, true, false]),
        (RibbonUv::Life, [true, true, true, false]),
    ] {
        studio.clear();
        let effect = studio
            .play(&format!("{}, rate: 20, size: 2", SWEEP.replace("lifetime: 9", "lifetime: 1.4")));
        studio.frame();
        let emitter = studio.emitter(effect);
        studio.change(emitter, Ribbon { shape: shape.clone(), uv, ..default() });
        studio.hold_at(effect, 1.0);
        let shot = studio.shoot(&view);
        assert_eq!([3.0, 1.0, -1.0, -3.0].map(|x| is_red(shot.at(x, 0.0))), red, "{uv:?}");
    }
}

#[test]
fn a_teleport_breaks_a_ribbon_and_two_ribbons_in_one_draw_do_not_join() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let effects = [2, -2].map(|y| {
        studio.play(&format!(
            "position: (-4, {y}, 0), rate: 60, lifetime: 9, size: 1, look: Ribbon(shape: Square, blend: Add),
             motion: [Path(looping: false, keys: [(time: 0), (time: 0.49, offset: (2, 0, 0)),
                 (time: 0.49, offset: (6, 0, 0)), (time: 1, offset: (8, 0, 0))])]"
        ))
    });
    effects.into_iter().for_each(|effect| studio.hold_at(effect, 1.0));
    let shot = studio.shoot(&view);
    near(shot.lit_area(), 8.0, 0.35);
    assert_eq!(
        (shot.at(0.0, 2.0), shot.at(0.0, 0.0), studio.stats().draw_calls),
        ([0; 3], [0; 3], 1)
    );
}

#[test]
fn each_particle_has_a_trail_of_its_own_that_reaches_it_and_outlives_it() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let effect = studio.play_file(
        r#"(emitters: [
            (name: "stars", position: (-4, 0, 0), bursts: [3], shape: Lattice(size: (0, 9, 0), y: 3), color: Hues(3),
             velocity: (8, 0, 0), lifetime: 1.01, look: Hidden),
            (parent: Along(emitter: "stars", color: true), rate: 4, lifetime: 9, size: 1, look: Ribbon(Square)),
        ])"#,
    );
    for (time, length) in [(0.7, 5.6), (2.0, 8.0)] {
        studio.hold_at(effect, time);
        let shot = studio.shoot(&view);
        near(shot.lit_area(), 3.0 * length, 0.1);
        assert_eq!(
            [-3.0, 0.0, 3.0].map(|y| shot.at(1.0, y)),
            [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
        );
    }
}

#[test]
fn a_ribbon_can_keep_its_own_facing() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    for (facing, area) in [("Axis(0, 1, 1.7320508)", 8.0), ("Surface", 0.0), ("Camera", 16.0)] {
        studio.clear();
        let effect = studio.play(&format!(
            "{SWEEP}, rate: 20, size: 2, look: Ribbon(shape: Square, facing: {facing})"
        ));
        studio.hold_at(effect, 1.0);
        near(studio.shoot(&view).lit_area(), area, 0.1);
    }
}

#[test]
fn a_ribbon_ends_at_an_emitter_that_its_file_moves() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let effect = studio.play(&format!(
        "{}, per_distance: 5, size: 2, look: Ribbon(shape: Square)",
        SWEEP.replace("time: 1,", "time: 0.1,")
    ));
    studio.hold_at(effect, 0.0);
    studio.edit::<Playback>(effect).play();
    // Half way between the third step and the fourth, it is drawn as it was a step earlier.
    offscreen::advance(&mut studio, Duration::from_secs_f64(3.5 / 60.0));
    let (shot, head) = (studio.snap(&view), studio.emitter(effect));
    near(shot.lit_area(), 2.0 * (studio.get::<Transform>(head).translation.x + 4.0), 0.25);
}
