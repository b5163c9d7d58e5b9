//! Sword trails and beams.

use std::f32::consts::PI;

use super::*;

on_both_back_ends!(
    a_fast_swing_keeps_to_its_arc_and_covers_no_pixel_twice,
    a_beam_ends_on_its_anchors,
    a_ribbon_has_clean_corners_and_follows_its_particle
);

const HALF_GREY: &str = r##"color: "#ffffff80", look: Ribbon(shape: Square"##;

/// Checks that every lit pixel has been blended once.
#[track_caller]
fn is_covered_once(shot: &Shot) {
    shot.lit_points().for_each(|at| shows(shot.at(at.x, at.y), [0.502; 3]));
}

fn a_fast_swing_keeps_to_its_arc_and_covers_no_pixel_twice(backend: Backend) {
    let mut studio = Studio(Sim::of(Studio::bare(offscreen::plugins()), 30.0).using(backend));
    let view = studio.view_3d();
    let sword = studio.spawn(Transform::default());
    let [hilt, tip] =
        [1.5, 4.5].map(|x| studio.spawn((Transform::from_xyz(x, 0.0, 0.0), ChildOf(sword))));
    let effect = studio.play(&format!(
        r#"follow: "hilt", stretch_to: "tip", rate: 360, lifetime: 9, size: 1, {HALF_GREY}, facing: Free, pivot: -0.5)"#
    ));
    studio.change(effect, Anchors::default().with("hilt", hilt).with("tip", tip));
    studio.start();
    studio.run(0.1);
    // Half a turn in six frames.
    for frame in 1..=6u8 {
        studio.change(
            sword,
            Transform::from_rotation(Quat::from_rotation_z(PI * f32::from(frame) / 6.0)),
        );
        studio.frame();
    }
    let shot = studio.shoot(&view);
    is_covered_once(&shot);
    for degrees in 3..178u8 {
        let lit = |radius: f32| {
            let at = Vec2::from_angle(f32::from(degrees).to_radians()) * radius;
            shot.at(at.x, at.y) != [0; 3]
        };
        assert!(lit(4.5 * 0.975) && !lit(4.5 * 1.025), "at {degrees}°");
    }
    near(shot.lit_area(), 0.5 * PI * (4.5 * 4.5 - 1.5 * 1.5), 0.3);
}

fn a_beam_ends_on_its_anchors(backend: Backend) {
    let mut studio = Studio::on(backend);
    let view = studio.view_3d();
    let ends = [0; 2].map(|_| studio.spawn(Transform::default()));
    let effect = studio.play_scene("lightning", &[]);
    studio.change(effect, Anchors::default().with("source", ends[0]).with("target", ends[1]));
    studio.start();
    for (frame, shown) in (0..6u8).zip(["bolt", "streamer"].into_iter().cycle()) {
        for name in ["bolt", "streamer", "forks", "sparks", "source orb", "target orb"] {
            let part = studio.part(effect, name);
            studio.change(
                part,
                if name == shown { Visibility::Inherited } else { Visibility::Hidden },
            );
        }
        let turn = Vec2::from_angle(f32::from(frame));
        let places = [-3.0 * turn, (2.0 + 0.3 * f32::from(frame)) * turn];
        for (end, place) in ends.into_iter().zip(places) {
            studio.change(end, Transform::from_translation(place.extend(0.0)));
        }
        studio.frame();
        let shot = studio.snap(&view);
        let lit: Vec<_> = shot.lit_points().collect();
        for place in places {
            assert!(lit.iter().any(|at| at.distance(place) < 0.25), "{shown} misses {place}");
        }
        assert!(lit.iter().all(|at| (-3.3..places[1].length() + 0.3).contains(&at.dot(turn))));
        assert!(lit.iter().any(|at| at.perp_dot(turn).abs() > 0.12), "{shown} is straight");
    }
}

fn a_ribbon_has_clean_corners_and_follows_its_particle(backend: Backend) {
    let mut shop = Workshop::on(backend);
    // A right angle, whose two arms make a band of 12 by 1.
    shop.stage(&[&format!(
        "bursts: [3], lifetime: 9, size: 1, spacing: InOrder, shape: Points([(-3, -3, 0), (3, -3, 0), (3, 3, 0)]), {HALF_GREY})"
    )]);
    let shot = shop.look();
    is_covered_once(&shot);
    near(shot.lit_area(), 12.0, 0.2);

    shop.stage(&[
        r#"name: "comet", bursts: [1], lifetime: 2, position: (-4, 0, 0), velocity: (x: 8), size: 4, look: Hidden,
            size_over_life: [(0, 1), (1, 0)], color_over_life: [(0, "red"), (1, "blue")]"#,
        r#"parent: Along(emitter: "comet", color: true, size: true, over_life: true), rate: 60, lifetime: 9, size: 1,
            look: Ribbon(Square)"#,
    ]);
    let shot = shop.look();
    near(shot.lit_area(), 8.0 * 3.0, 0.7);
    // A birth takes its parent's colour from the start of its step.
    let life = (0.5 - 1.0 / 60.0) / 2.0;
    shows(shot.at(-0.05, 0.0), [1.0 - life, 0.0, life]);
}
