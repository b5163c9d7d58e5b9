//! What a sprite can do beyond facing the camera in one colour.

use bevy::{camera::Hdr, core_pipeline::prepass::DepthPrepass, post_process::bloom::Bloom};
use bevy_motes::{Flipbook, FrameRate, Picture};

use super::*;

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// Frames of red, green, blue and white, in two rows.
fn book(flipbook: Flipbook) -> Billboard {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    let pixels = (0..64).flat_map(|pixel| colors[pixel / 32 * 2 + pixel % 8 / 4]).collect();
    let shape = SpriteShape::Texture(Picture::from_rgba(8, 8, pixels).unwrap());
    Billboard { shape, flipbook: Flipbook { columns: 2, rows: 2, ..flipbook }, ..default() }
}

#[test]
fn a_flipbook_steps_blends_and_loops() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    let stepped = Flipbook { crossfade: false, ..default() };
    let looped = Flipbook { play: FrameRate::PerSecond(2.0), frames: 3, ..default() };
    for (flipbook, time, light) in [
        (stepped, 0.9, RED),
        (stepped, 2.5, BLUE),
        (default(), 2.0, [0.0, 0.5, 0.5]),
        (looped, 2.0, GREEN),
        (looped, 1.125, [0.25, 0.0, 0.75]),
    ] {
        studio.clear();
        let one =
            Emitter { bursts: vec![1.into()], lifetime: 4.0.into(), size: 8.0.into(), ..default() };
        let effect = studio.spawn((one, book(flipbook)));
        studio.hold_at(effect, 0.5);
        studio.edit::<Particles>(effect).columns_mut().age[0] = time;
        for shot in views.each_ref().map(|view| studio.shoot(view)) {
            [(0.0, 0.0), (3.85, 3.85), (-3.85, -3.85)]
                .iter()
                .for_each(|&(x, y)| shows(shot.at(x, y), light));
        }
    }
}

#[test]
fn a_random_start_spreads_particles_over_the_frames() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let lattice = shape::Lattice { size: vec3(10.0, 10.0, 0.0), x: 20, y: 20, ..default() };
    let emitter =
        Emitter { bursts: vec![400.into()], size: 0.5.into(), shape: lattice.into(), ..default() };
    studio.spawn((
        emitter,
        book(Flipbook { play: FrameRate::PerSecond(0.0), random_start: true, ..default() }),
    ));
    let shot = studio.shoot(&view);
    for color in [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]] {
        within(shot.0.pixels().filter(|pixel| pixel.0 == color).count(), 1700..=3300);
    }
}

#[test]
fn the_built_in_textures_draw_and_stay_clear_at_their_corners() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    for (shape, lit) in
        [("Smoke", (0.0, 0.0)), ("Flame", (0.0, -2.2)), ("Spark", (0.0, 0.0)), ("Ring", (3.5, 0.0))]
    {
        studio.clear();
        studio.play(&format!("{ONE}, size: 8, look: Billboard({shape})"));
        let shot = studio.shoot(&view);
        assert!(shot.at(lit.0, lit.1)[0] > 120 && shot.at(1.9, 3.9) == [0; 3], "{shape}");
    }
}

fn a_streak_covers_the_last_of_its_flight_and_is_a_square_head_on(backend: Backend) {
    let mut studio = Studio::on(backend);
    let views = [studio.view_2d(), studio.view_3d()];
    // The first one's centre is out of view.
    for (start, velocity, area, lit) in [
        ("0, 0, 0", "6, 0, 0", 2.5, 3.0),
        ("-2, 0, 0", "2, 0, 0", 2.0, -1.3),
        ("0, 0, -5", "0, 0, 5", 1.0, 0.0),
    ] {
        studio.clear();
        let look = "look: Billboard(shape: Square, facing: Velocity(0.5))";
        let effect = studio
            .play(&format!("{ONE}, position: ({start}), velocity: ({velocity}), size: 1, {look}"));
        studio.hold_at(effect, 1.0);
        for shot in views.each_ref().map(|view| studio.shoot(view)) {
            near(shot.red_area(), area, 0.02);
            shows(shot.at(lit, 0.0), [1.0; 3]);
        }
    }
}

#[test]
fn a_sprite_lies_flat_on_the_surface_of_its_burst() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let effect = studio
        .play("bursts: [1], lifetime: 9, size: 2, look: Billboard(shape: Square, facing: Surface)");
    studio.change(effect, Playback::on_demand());
    studio.black_wall();
    let tilted = vec3(0.0, 0.75f32.sqrt(), 0.5);
    for (at, normal) in [(vec3(-3.0, 0.0, 0.0), Vec3::Z), (vec3(3.0, 0.0, 4.0), tilted)] {
        studio.world_mut().write_message(EffectBurst::new(effect, at).with_normal(normal));
    }
    // The first is in the wall's own plane.
    near(studio.shoot(&view).red_area(), 4.0 + 4.0 * 0.5, 0.05);
}

#[test]
fn soft_sprites_fade_by_their_distance_from_what_is_behind() {
    let mut studio = Studio::new();
    let lens = Transform::from_xyz(0.0, 0.0, 12.0);
    let views = [
        studio.view_3d(),
        studio.view_3d(),
        studio.view((Camera3d::default(), lens, Msaa::Sample4)),
    ];
    views[1..].iter().for_each(|view| studio.change(view.camera, DepthPrepass));
    studio.black_wall();
    for (z, left) in [(0.5, 0.15625), (1.0, 0.5), (3.0, 1.0)] {
        studio.clear();
        studio.play(&format!(
            "{ONE}, position: (0, 0, {z}), size: 4, look: Billboard(shape: Square, soft: 2)"
        ));
        for (view, left) in views.iter().zip([1.0, left, left]) {
            shows(studio.shoot(view).at(0.0, 0.0), [left; 3]);
        }
    }
}

#[test]
fn sprites_fade_near_the_camera() {
    let mut studio = Studio::new();
    let view = studio.view(Camera3d::default());
    for (distance, left) in [(9.0, 1.0), (6.0, 0.5), (3.9, 0.0)] {
        studio.clear();
        studio.play(&format!("{ONE}, position: (0, 0, -{distance}), size: 1, look: Billboard(shape: Square, near_fade: 8)"));
        shows(studio.shoot(&view).at(0.0, 0.0), [left; 3]);
    }
}

#[test]
fn a_lit_sprite_is_dark_without_light_and_glows_from_behind() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, AmbientLight { brightness: 0.0, ..default() });
    studio.play(&format!("{ONE}, size: 8, look: Billboard(shape: Square, lit: true)"));
    shows(studio.shoot(&view).at(0.0, 0.0), [0.0; 3]);
    // The light that brings a white, matte surface to white.
    let illuminance = std::f32::consts::PI / bevy::camera::Exposure::default().exposure();
    let sun = studio.spawn(DirectionalLight {
        illuminance,
        color: Color::srgb(1.0, 0.0, 0.0),
        ..default()
    });
    let mut light = |from: Vec3, x: f32| {
        studio.change(sun, Transform::default().looking_to(-from, Vec3::Y));
        Srgba::gamma_function(f32::from(studio.shoot(&view).at(x, 0.0)[0]) / 255.0)
    };
    near(light(Vec3::Z, 0.0), 0.6, 0.04);
    near(light(Vec3::NEG_Z, 0.0), 0.4, 0.04);
    assert!(light(vec3(1.0, 0.0, 1.0), 3.0) > 2.0 * light(vec3(1.0, 0.0, 1.0), -3.0));
}

#[test]
fn brightness_blooms_on_an_hdr_camera() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, (Hdr, Bloom::NATURAL));
    let [dim, bright] = [1, 40].map(|brightness| {
        studio.clear();
        studio.play(&format!(
            "{ONE}, size: 1, look: Billboard(shape: Square, brightness: {brightness})"
        ));
        studio.shoot(&view).at(1.5, 0.0)[0]
    });
    assert!(dim < 8 && bright > 20, "{dim} and {bright}");
}

#[test]
fn each_camera_gets_its_own_depth_order() {
    let mut studio = Studio::new();
    let (front, back) = (studio.view_3d(), studio.view_3d());
    studio
        .change(back.camera, Transform::from_xyz(0.0, 0.0, -20.0).looking_at(Vec3::ZERO, Vec3::Y));
    // Red, green and blue are born in turn, from -z to +z.
    for (order, from_front, from_back) in
        [("Depth", BLUE, RED), ("YoungOnTop", BLUE, BLUE), ("OldOnTop", RED, RED)]
    {
        for space in ["World", "Local"] {
            studio.clear();
            studio.play(&format!(
                "bursts: [3], lifetime: 9, size: 2, color: Hues(3), shape: Lattice(size: (6, 0, 0), x: 3),
                 tilt: (0, -90, 0), space: {space}, look: Billboard(shape: Square, order: {order})"
            ));
            shows(studio.shoot(&front).at(0.0, 0.0), from_front);
            shows(studio.shoot(&back).at(0.0, 0.0), from_back);
        }
    }
}

#[test]
fn a_tint_reaches_live_particles_and_spares_untinted_ones() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let square = format!("{ONE}, size: 2, look: Billboard(Square)");
    let effect = studio.play_file(&format!(
        "(emitters: [({square}), (position: (3, 0, 0), tinted: false, {square})])"
    ));
    studio.shoot(&view);
    studio.change(
        effect,
        EffectModifiers { tint: Color::linear_rgba(1.0, 0.5, 0.0, 0.5), ..default() },
    );
    let shot = studio.shoot(&view);
    shows(shot.at(0.0, 0.0), [0.5, 0.25, 0.0]);
    shows(shot.at(3.0, 0.0), [1.0; 3]);
}

#[test]
fn tumbling_cubes_show_the_mean_area_of_a_cube() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let [square, tumbled] = [false, true].map(|tumble| {
        studio.clear();
        studio.play(&format!(
            "bursts: [100], lifetime: 9, size: 0.4, shape: Lattice(size: (10, 10, 0), x: 10, y: 10),
             look: Solid(shape: Cube, emissive: 1, tumble: {tumble})"
        ));
        studio.shoot(&view).lit_area() / 16.0
    });
    // Cauchy's quarter of the surface is 1.5. An even angle about a random axis turns a little less.
    near(square, 1.0, 0.01);
    within(tumbled, 1.35..=1.55);
}

#[test]
fn a_light_follows_its_particle_and_lights_the_scene() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, AmbientLight { brightness: 0.0, ..default() });
    let white = studio.world_mut().add_asset::<StandardMaterial>(Color::WHITE);
    let wall = studio.world_mut().add_asset::<Mesh>(Rectangle::from_length(20.0));
    studio.spawn((Mesh3d(wall), MeshMaterial3d(white)));
    let effect = studio.play(
        r##"position: (-3, 0, 1), bursts: [5], velocity: (3, 0, 0), lifetime: 3, color: "#f00", look: Hidden, lights: (count: 2, range: 3)"##,
    );
    studio.hold_at(effect, 2.0);
    let shot = studio.shoot(&view);
    assert!(is_red(shot.at(3.0, 0.0)) && shot.at(-3.0, 0.0) == [0; 3]);
    assert_eq!(studio.all::<PointLight>().len(), 2);
    studio.hold_at(effect, 3.1);
    assert_eq!(studio.shoot(&view).lit_area(), 0.0);
}

on_both_back_ends!(a_streak_covers_the_last_of_its_flight_and_is_a_square_head_on);
