//! Each look draws what it says.

use std::f32::consts::PI;

use bevy::{camera::CompositingSpace, light::CascadeShadowConfigBuilder, prelude::*};
use bevy_motes::{ParticleMesh, prelude::*, scenes::Scene};

use super::*;

#[test]
fn shapes_cover_their_areas_in_2d_and_3d() {
    let cases = [
        ("Billboard(shape: Square)", 36.0),
        ("Billboard(shape: Square, aspect: 0.5)", 18.0),
        ("Billboard(shape: Disc)", 9.0 * PI),
        ("Billboard(shape: Disc(outline: 0.5))", 2.25 * PI),
        ("Billboard(shape: Triangle)", 9.0 * 0.75 * 3f32.sqrt()),
        // The integral of exp(-3.5 s) (1 - s)² over 0..1 is 0.16770.
        ("Billboard(shape: Glow)", 9.0 * PI * 0.1677),
    ];
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    for (look, area) in cases {
        studio.clear();
        studio.play(&format!("{ONE}, size: 6, look: {look}"));
        views.iter().for_each(|view| near(studio.shoot(view).red_area(), area, 0.02 * area));
    }
}

#[test]
fn blend_modes_follow_their_equations() {
    let (under, alpha) = (0.25, 0.6);
    let cases = [
        ("Opaque", [1.0, 0.0, 0.0]),
        ("Alpha", [alpha + under * (1.0 - alpha), under * (1.0 - alpha), under * (1.0 - alpha)]),
        ("Add", [under + alpha, under, under]),
        ("Premultiplied", [1.0, under * (1.0 - alpha), under * (1.0 - alpha)]),
        ("Multiply", [under, under * (1.0 - alpha), under * (1.0 - alpha)]),
    ];
    let mut studio = Studio::new();
    studio.insert_resource(ClearColor(Color::linear_rgb(under, under, under)));
    let views = [studio.view_2d(), studio.view_3d()];
    for (blend, light) in cases {
        studio.clear();
        studio.play(&format!("{ONE}, size: 4, color: (1, 0, 0, {alpha}), look: Billboard(shape: Square, blend: {blend})"));
        views.iter().for_each(|view| shows(studio.shoot(view).at(0.0, 0.0), light));
    }
}

#[test]
fn curves_pivot_and_rotation_apply() {
    let mut studio = Studio::new();
    let view = studio.view_2d();
    let effect = studio.play(
        r##"bursts: [1], lifetime: 2, size: 1, rotation: 90, size_over_life: [(0, 0), (0.25, 2), (0.75, 6)],
        color_over_life: [(0, "#f00"), (1, "#00f")], look: Billboard(shape: Square, pivot: (0, -0.5))"##,
    );
    studio.shoot(&view);
    // Drawing runs a step behind.
    let left = 1.0 + 1.0 / 60.0 - studio.get::<Playback>(effect).time();
    studio.run(left);
    let shot = studio.snap(&view);
    near(shot.lit_area(), 16.0, 0.5);
    // It stood on its bottom edge, and a quarter turn has laid it to the left.
    shows(shot.at(-3.5, 1.5), [0.5, 0.0, 0.5]);
    assert_eq!(shot.at(0.5, 0.0), [0; 3]);
}

#[test]
fn a_text_keeps_its_proportions_and_reads_the_right_way() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.play(&format!(r#"{ONE}, size: 3, look: Billboard(shape: Text("TTT___"))"#));
    let Shot(image) = studio.shoot(&view);
    let ink = |right: bool| {
        let lit =
            image.enumerate_pixels().filter(|(x, _, pixel)| (*x > 50) == right && pixel[0] > 100);
        mean(lit.map(|(_, y, _)| y as f32))
    };
    assert!(ink(false) < 50.0 && ink(true) > 56.0, "{} {}", ink(false), ink(true));
    assert!(image.enumerate_pixels().any(|(x, _, pixel)| x < 20 && pixel[0] > 100));
}

#[test]
fn an_axis_billboard_stays_upright_and_survives_being_seen_along_its_axis() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.play(&format!("{ONE}, size: 4, look: Billboard(shape: Square, facing: Axis(0, 1, 0))"));
    for (eye, area) in [(vec3(10.0, 10.0 * 3f32.sqrt(), 0.0), 8.0), (Vec3::Y * 20.0, 0.0)] {
        studio
            .change(view.camera, Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Z));
        near(studio.shoot(&view).lit_area(), area, 0.5);
    }
}

#[test]
fn a_sphere_has_a_true_silhouette_and_true_depth() {
    let mut studio = Studio::new();
    let lens = PerspectiveProjection { fov: PI / 2.0, ..default() };
    let near_view = studio.view((
        Camera3d::default(),
        Projection::from(lens),
        Transform::from_xyz(0.0, 0.0, 5.0),
    ));
    let view = studio.view_3d();
    studio.play(&format!(r##"{ONE}, size: 6, color: "#f00", look: Solid(emissive: 1)"##));
    // From 5 away, a radius of 3 subtends an angle whose tangent is 3/4.
    near(studio.shoot(&near_view).lit_area(), PI * (5.0f32 * 0.75).powi(2), 0.5);

    // A plane 1.8 in front of the centre cuts a circle of radius 2.4.
    studio.play(&format!(r##"{ONE}, position: (0, 0, 1.8), size: 9, color: "#000", look: Billboard(shape: Square, blend: Opaque)"##));
    near(studio.shoot(&view).lit_area(), PI * 2.4 * 2.4, 0.3);
}

#[test]
fn solids_are_lit_as_bevys_meshes_are_and_cast_and_take_shadows() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.insert_resource(GlobalAmbientLight::NONE);
    let light = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    let cascades =
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 40.0, ..default() };
    studio.spawn((
        light,
        cascades.build(),
        Transform::IDENTITY.looking_to(vec3(1.0, 0.0, -1.0), Vec3::Y),
    ));
    let mesh = studio.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::new(20.0, 20.0, 0.1));
    let material = studio.world_mut().resource_mut::<Assets<StandardMaterial>>().add(Color::WHITE);
    studio.spawn((Mesh3d(mesh), MeshMaterial3d(material), Transform::from_xyz(0.0, 0.0, -3.0)));

    for (y, look) in [(3, "shape: Sphere"), (0, "shape: Cube"), (-3, "shadows: false")] {
        studio.play(&format!("{ONE}, position: (-2, {y}, 0), size: 2, look: Solid({look})"));
    }
    let shot = studio.shoot(&view);
    let wall = shot.at(4.5, -4.5);
    assert!(wall[0] > 150);
    for facing_us in [shot.at(-2.0, 3.0), shot.at(-2.0, 0.0), shot.at(1.0, -3.0)] {
        assert!(facing_us[0].abs_diff(wall[0]) < 12, "{facing_us:?} against {wall:?}");
    }
    assert_eq!([shot.at(1.0, 3.0), shot.at(1.0, 0.0), shot.at(-1.1, 3.0)], [[0; 3]; 3]);

    // A cube far outside the view shades the lowest sphere.
    studio.play(&format!("{ONE}, position: (-12, -3, 10), size: 2, look: Solid(Cube)"));
    assert_eq!(studio.shoot(&view).at(-2.0, -3.0), [0; 3]);
}

#[test]
fn a_mesh_from_code_is_drawn_and_needs_no_normals() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    let slab = Mesh::from(Cuboid::new(3.0, 1.0, 1.0));
    for mesh in [slab.clone(), slab.with_removed_attribute(Mesh::ATTRIBUTE_NORMAL)] {
        studio.clear();
        let mesh = studio.world_mut().resource_mut::<Assets<Mesh>>().add(mesh);
        let emitter =
            Emitter { keep_alive: 1.into(), lifetime: 99.0.into(), size: 2.0.into(), ..default() };
        studio.spawn((emitter, Solid { emissive: 1.0, ..default() }, ParticleMesh(mesh)));
        views.iter().for_each(|view| near(studio.shoot(view).lit_area(), 12.0, 0.1));
    }
}

#[test]
fn a_billboard_entity_faces_the_camera_and_keeps_its_scale() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, Transform::from_xyz(9.0, 7.0, -5.0).looking_at(Vec3::ZERO, Vec3::Y));
    let parent =
        studio.spawn((Transform::from_rotation(Quat::from_rotation_z(1.0)), Visibility::default()));
    let label = studio.spawn((
        Billboard::default(),
        Transform::from_scale(Vec3::splat(3.0)),
        ChildOf(parent),
    ));
    let child = studio.spawn((Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(label)));
    studio.frame();
    near3(
        studio.get::<GlobalTransform>(child).translation(),
        vec3(9.0, 7.0, -5.0).normalize() * 3.0,
        1e-4,
    );
}

#[test]
fn the_smoke_painting_resembles_its_picture() {
    let mut studio = Studio::new();
    studio.insert_resource(ClearColor(Color::WHITE));
    let view = studio.view_of_size(UVec2::new(640, 360), (Camera2d, CompositingSpace::Srgb));
    studio.play_scene("smoke-painting", &[]);
    studio.shoot(&view);
    offscreen::without_cameras(&mut studio, |app| {
        offscreen::advance(app, Duration::from_millis(130))
    });
    let shot = studio.shoot(&view).0;
    let picture =
        image::load_from_memory(Scene::file("pictures/lake.png").unwrap()).unwrap().into_rgb8();
    let [shot, picture] = [shot, picture].map(|image| image::imageops::thumbnail(&image, 32, 18));
    for channel in 0..3 {
        let [a, b] = [&shot, &picture]
            .map(|image| image.pixels().map(|p| f32::from(p[channel])).collect::<Vec<_>>());
        let ((a_mean, a_sd), (b_mean, b_sd)) = (spread(a.clone()), spread(b.clone()));
        let covariance = mean(a.iter().zip(b).map(|(a, b)| (a - a_mean) * (b - b_mean)));
        within(covariance / (a_sd * b_sd), 0.8..=1.0);
    }
}

#[test]
fn fireflies_do_not_depend_on_draw_order() {
    let mut studio = Studio::new();
    let eye = Transform::from_xyz(800.0, 200.0, 0.0).looking_at(Vec3::ZERO, Vec3::Y);
    let view = studio.view((Camera3d::default(), eye, bevy::camera::Hdr));
    let effect = studio.play_scene("fireflies", &[]);
    studio.shoot(&view);
    studio.edit::<Playback>(effect).pause();
    let forward = studio.shoot(&view);
    let emitter = studio.emitter(effect);
    let mut pool = studio.edit::<Particles>(emitter);
    let columns = pool.columns_mut();
    columns
        .position
        .into_iter()
        .chain(columns.velocity)
        .chain([columns.size])
        .for_each(<[f32]>::reverse);
    let backward = studio.shoot(&view);
    assert!(forward.lit_area() > 10.0);
    assert!(forward.0.iter().zip(backward.0.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}
