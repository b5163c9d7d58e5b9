//! Mirrored and unevenly scaled parents, and mirrored cameras.

use image::imageops::{flip_horizontal, flip_vertical};

use super::*;

/// Every kind of look, each with no symmetry of its own.
fn sampler(space: &str, solids: bool) -> String {
    let letter = r#"shape: Text("F")"#;
    let mut emitters = vec![
        format!(
            "position: (-3, 3, 0), rotation: 20, spin: 30, look: Billboard({letter}, pivot: (0.3, 0))"
        ),
        "position: (0, 3, 0), rotation: -30, look: Billboard(Flame)".into(),
        format!(
            "position: (2, 2.5, 0), velocity: (2, 1, 0), look: Billboard({letter}, facing: Velocity(0.2))"
        ),
        format!("position: (-3, 0, 0), look: Billboard({letter}, facing: Axis(1, 2, 0))"),
        format!("tilt: (60, 0, 20), rotation: 10, look: Billboard({letter}, facing: Surface)"),
    ];
    if solids {
        let solid = "Solid(shape: Tetrahedron, axis: (1, 2, 3))";
        emitters.push(format!("position: (-3, -3, 0), tilt: (0, 30, 50), spin: 80, look: {solid}"));
        emitters.push(format!("position: (0, -3, 0), rotation: 110, look: {solid}"));
    }
    let still = emitters.iter().map(|own| format!("({ONE}, size: 2.3, space: {space}, {own}),"));
    let ribbon = format!(
        "position: (1.5, -2, 0), rate: 20, velocity: (5, -2, 0), size: 2, look: Ribbon({letter})"
    );
    format!("(emitters: [{} (space: {space}, {ribbon})])", still.collect::<String>())
}

/// Plays a file under a scaled parent, and holds it at half a second.
fn play_scaled(studio: &mut Studio, backend: Backend, file: &str, scale: Vec3) -> Entity {
    studio.clear();
    let parent = studio.spawn((Transform::from_scale(scale), Visibility::default()));
    let effect = studio.play_file(file);
    studio.change(effect, (backend, ChildOf(parent), Playback::default().with_seed(7)));
    studio.hold_at(effect, 0.5);
    assert_eq!(studio.get::<BackendStatus>(effect).running(), backend);
    parent
}

#[track_caller]
fn is_same(actual: &Shot, expected: RgbImage, case: impl std::fmt::Debug) {
    let expected = Shot(expected);
    let wrong = actual.differences(&expected, 12);
    assert!(expected.lit_area() > 3.0 && wrong <= 12, "{case:?}: {wrong} pixels differ");
}

#[test]
fn what_is_drawn_under_a_mirror_is_the_mirror_image() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    studio.spawn(DirectionalLight { illuminance: 2000.0, ..default() });
    let (across, down) = (vec3(-1.0, 1.0, 1.0), vec3(1.0, -1.0, 1.0));
    for (backend, space) in [
        (Backend::Cpu, "World"),
        (Backend::Cpu, "Local"),
        (Backend::Gpu, "World"),
        (Backend::Gpu, "Local"),
    ] {
        // The lamp of a 2D view is above, and is not mirrored.
        for (scale, solids) in [(across, true), (down, false)] {
            let [plain, mirrored] = [Vec3::ONE, scale].map(|scale| {
                play_scaled(&mut studio, backend, &sampler(space, solids), scale);
                views.each_ref().map(|view| studio.snap(view))
            });
            for (nth, (Shot(plain), mirrored)) in plain.iter().zip(&mirrored).enumerate() {
                let flip = if scale == across { flip_horizontal } else { flip_vertical };
                is_same(mirrored, flip(plain), (backend, space, scale, nth));
            }
        }
    }

    // A mirrored camera mirrors sprites as it does everything else.
    play_scaled(&mut studio, Backend::Cpu, &sampler("World", true), Vec3::ONE);
    for (nth, view) in views.iter().enumerate() {
        let Shot(plain) = studio.snap(view);
        studio.edit::<Camera>(view.camera).invert_culling = nth == 1;
        studio.edit::<Transform>(view.camera).scale = across;
        is_same(&studio.snap(view), flip_horizontal(&plain), ("camera across", nth));
        studio.edit::<Transform>(view.camera).scale = down;
        is_same(&studio.snap(view), flip_vertical(&plain), ("camera down", nth));
        studio.edit::<Camera>(view.camera).invert_culling = false;
        studio.edit::<Transform>(view.camera).scale = Vec3::ONE;
    }

    // Particles in the world keep the hand that they were born with.
    for backend in [Backend::Cpu, Backend::Gpu] {
        let file = sampler("World", true).replace("rate: 20", "rate: 0");
        let parent = play_scaled(&mut studio, backend, &file, across);
        let Shot(before) = studio.snap(&views[1]);
        studio.change(parent, Transform::IDENTITY);
        is_same(&studio.shoot(&views[1]), before, (backend, "turned round"));
    }
}

#[test]
fn a_scaled_effect_is_drawn_as_a_sprite_or_a_mesh_in_its_place() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    for (space, scale, half) in [
        ("World", vec3(0.25, 0.25, 1.0), vec2(0.5, 0.5)),
        ("World", vec3(0.25, 0.25, 0.0), vec2(0.5, 0.5)),
        ("Local", vec3(0.25, 0.25, 1.0), vec2(0.5, 0.5)),
        ("Local", vec3(0.25, 0.25, 0.0), vec2(0.5, 0.5)),
        ("Local", vec3(2.0, 0.5, 1.0), vec2(4.0, 1.0)),
        ("Local", vec3(-0.5, 2.0, 1.0), vec2(1.0, 4.0)),
    ] {
        for look in ["Billboard(Square)", "Solid(shape: Cube, emissive: 1)"] {
            let fields = format!("{ONE}, size: 4, tilt: (0, 0, 90), space: {space}, look: {look}");
            play_scaled(&mut studio, Backend::Cpu, &one_emitter(&fields), scale);
            for shot in views.each_ref().map(|view| studio.snap(view)) {
                let corner = shot.at(half.x - 0.05, half.y - 0.05);
                let drawn = (shot.lit_area(), corner[0] > 200);
                assert_eq!(drawn, (4.0 * half.x * half.y, true), "{look}, {space}, {scale}");
            }
        }
    }

    // In 2D a sprite stands in the world, so it turns with everything else when the camera does.
    let slab = one_emitter(&format!("{ONE}, size: 2, look: Billboard(shape: Square, aspect: 4)"));
    play_scaled(&mut studio, Backend::Cpu, &slab, Vec3::ONE);
    studio.edit::<Transform>(views[0].camera).rotate_z(std::f32::consts::FRAC_PI_2);
    let shot = studio.snap(&views[0]);
    assert_eq!([shot.at(0.0, 3.5), shot.at(3.5, 0.0)], [[255; 3], [0; 3]]);

    // A billboard entity faces the camera under any parent.
    let eye = Transform::from_xyz(9.0, 7.0, -5.0).looking_at(Vec3::ZERO, Vec3::Y);
    studio.world_mut().despawn(views[0].camera);
    studio.change(views[1].camera, eye);
    for scale in [vec3(-1.0, 1.0, 1.0), vec3(1.0, -2.0, 0.5)] {
        let parent = Transform::from_scale(scale).with_rotation(Quat::from_rotation_z(1.0));
        let parent = studio.spawn(parent);
        let label = studio.spawn((Billboard::default(), Transform::IDENTITY, ChildOf(parent)));
        studio.frame();
        let axes = studio.get::<GlobalTransform>(label).affine().matrix3;
        near3(axes.y_axis.normalize().into(), eye.up(), 1e-4);
        // Its plane faces the camera, and shows the mirror image of what is on it.
        near3(axes.y_axis.cross(axes.x_axis).normalize().into(), eye.back(), 1e-4);
    }
}
