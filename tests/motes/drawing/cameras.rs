//! Under each of Bevy's camera settings, a particle looks as a mesh does.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::uuid_handle,
    camera::visibility::VisibilityRange,
    core_pipeline::{oit::OrderIndependentTransparencySettings, prepass::*},
    light::NotShadowCaster,
    material::OpaqueRendererMethod,
    pbr::ScreenSpaceAmbientOcclusion,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};

use super::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);
const SHOW_MOTION: Handle<Shader> = uuid_handle!("6d0c1f0e-4a55-4c1b-9d53-1f6f0b7a2c11");

/// Shows the motion vectors behind it: red and green are a half, plus a tenth for each pixel that
/// moves right and up in a frame.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct ShowMotion {}

impl Material for ShowMotion {
    fn fragment_shader() -> ShaderRef {
        SHOW_MOTION.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

fn add_motion_screen(studio: &mut Studio) -> Entity {
    let text = "#import bevy_pbr::prepass_utils::prepass_motion_vector
        @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return vec4(0.5 + vec2(10.0, -10.0) * prepass_motion_vector(at, 0u), 0.0, 1.0);
        }";
    let world = studio.world_mut();
    let shader = Shader::from_wgsl(text, "show_motion.wgsl");
    world.resource_mut::<Assets<Shader>>().insert(&SHOW_MOTION, shader).unwrap();
    let mesh = Mesh3d(world.add_asset(Rectangle::from_length(30.0)));
    let material = MeshMaterial3d::<ShowMotion>(world.add_asset(ShowMotion {}));
    studio.spawn((mesh, material, Transform::from_xyz(0.0, 0.0, 9.0)))
}

fn add_mesh(
    studio: &mut Studio,
    mesh: impl Into<Mesh>,
    material: StandardMaterial,
    at: Vec3,
) -> Entity {
    let mesh = Mesh3d(studio.world_mut().add_asset(mesh));
    let material = MeshMaterial3d::<StandardMaterial>(studio.world_mut().add_asset(material));
    studio.spawn((mesh, material, Transform::from_translation(at)))
}

fn unlit(base_color: Color, alpha_mode: AlphaMode) -> StandardMaterial {
    StandardMaterial { base_color, alpha_mode, unlit: true, ..default() }
}

/// Plays paused effects for some frames, and takes a picture of the last, with its motion.
fn film(
    studio: &mut Studio,
    view: &View,
    frames: u32,
    mut each: impl FnMut(&mut Studio, f32),
) -> Shot {
    for effect in studio.all::<Playback>() {
        studio.hold_at(effect, 0.1);
    }
    for effect in studio.all::<Playback>() {
        studio.edit::<Playback>(effect).play();
    }
    for frame in 1..frames {
        each(studio, frame as f32 / 60.0);
        offscreen::advance(studio, FRAME);
    }
    each(studio, frames as f32 / 60.0);
    Shot(offscreen::capture(studio, &view.target, FRAME).unwrap())
}

/// A driver's idle lanes read the start of the table as a record, and search its curves for longer than the sprite does.
#[test]
fn a_lone_gpu_sprite_is_drawn_whatever_comes_first_in_the_emitter_table() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, (DepthPrepass, MotionVectorPrepass));
    let sprite =
        format!("({ONE}, space: Local, size: 2, look: Billboard(shape: Square, blend: Opaque))");
    let ribbon = "(position: (3, 3, 0), rate: 20, velocity: (1, 0, 0), look: Ribbon)";
    for emitters in [sprite.clone(), format!("{ribbon}, {sprite}"), format!("{sprite}, {ribbon}")] {
        studio.clear();
        let effect = studio.play_file(&format!("(backend: Gpu, emitters: [{emitters}])"));
        studio.hold_at(effect, 0.5);
        assert_eq!(studio.get::<BackendStatus>(effect).running(), Backend::Gpu);
        shows(studio.snap(&view).at(0.0, 0.0), [1.0; 3]);
    }
}

#[test]
fn opaque_particles_write_their_motion_and_survive_temporal_antialiasing() {
    let mut app = Studio::bare(offscreen::plugins());
    app.add_plugins(MaterialPlugin::<ShowMotion>::default());
    let mut studio = Studio(Sim::of(app, 60.0));
    let view = studio.view_3d();
    studio.change(view.camera, (DepthPrepass, MotionVectorPrepass));
    let screen = add_motion_screen(&mut studio);
    #[track_caller]
    fn moves(shot: &Shot, (x, y): (f32, f32), pixels: Vec2) {
        shows(shot.at(x, y), [0.5 + 0.1 * pixels.x, 0.5 + 0.1 * pixels.y, 0.0]);
    }

    // Each goes 2 pixels right and 1 down in a frame, and is at its place after 9 frames.
    let looks = ["Billboard(shape: Square, blend: Opaque)", "Solid", "Solid(Cube)"];
    let places = [(-3.0, 3.0), (0.0, 3.0), (3.0, 3.0), (-3.0, 0.0), (0.0, 0.0), (3.0, 0.0)];
    for (nth, (x, y)) in places.into_iter().enumerate() {
        let (x, y, look) = (x - 1.8, y + 0.9, looks[nth % 3]);
        let flying = format!("position: ({x}, {y}, 0), velocity: (12, -6, 0)");
        studio.play_using(
            [Backend::Cpu, Backend::Gpu][nth / 3],
            &format!("{ONE}, {flying}, size: 2, look: {look}"),
        );
    }
    // One is carried 3 pixels up by its emitter, and one grows by a twentieth of its size.
    let carried = studio.play(&format!("{ONE}, space: Local, size: 2, look: Solid"));
    let growing = "position: (3, -3, 0), size_over_life: [(0, 0), (1, 3)], size: 2, lifetime: 0.5";
    studio.play(&format!("bursts: [1], {growing}, look: {}", looks[0]));
    let shot = film(&mut studio, &view, 4, |studio, time| {
        studio.change(carried, Transform::from_xyz(-3.0, -4.2 + 18.0 * time, 0.0));
    });
    places.into_iter().for_each(|place| moves(&shot, place, vec2(2.0, -1.0)));
    moves(&shot, (-3.0, -3.0), vec2(0.0, 3.0));
    moves(&shot, (3.8, -3.0), vec2(8.5, -0.5) / 9.0);
    moves(&shot, (0.0, -3.0), Vec2::ZERO);

    // What is paused moves only as the camera does.
    for effect in studio.all::<Playback>() {
        studio.edit::<Playback>(effect).pause();
    }
    studio.run(2.0 / 60.0);
    studio.edit::<Transform>(view.camera).translation.x = 0.1;
    let shot = Shot(offscreen::capture(&mut studio, &view.target, FRAME).unwrap());
    places.into_iter().for_each(|place| moves(&shot, place, vec2(-1.0, 0.0)));
    studio.edit::<Transform>(view.camera).translation.x = 0.0;

    // A cube turns 10° in a frame, a ribbon is carried up, and a spring is carried left.
    studio.clear();
    for (x, backend) in [(-3, Backend::Cpu), (0, Backend::Gpu)] {
        let look = "look: Solid(shape: Cube, axis: (0, 0, 1))";
        studio.play_using(
            backend,
            &format!("{ONE}, position: ({x}, 3, 0), size: 2, spin: 600, {look}"),
        );
    }
    let look = "look: Ribbon(shape: Square, blend: Opaque)";
    let ribbon =
        studio.play(&format!("rate: 60, velocity: (20, 0, 0), size: 1, space: Local, {look}"));
    let ends = [(); 2].map(|()| studio.spawn(Transform::IDENTITY));
    let spring =
        studio.spawn((Spring::new(ends[0], ends[1]), SpringLook { width: 1.0, ..default() }));
    let shot = film(&mut studio, &view, 4, |studio, time| {
        studio.change(ribbon, Transform::from_xyz(-4.0, -4.2 + 18.0 * time, 0.0));
        for (end, y) in ends.into_iter().zip([-4.0, 0.0]) {
            studio.change(end, Transform::from_xyz(3.4 - 6.0 * time, y, 0.0));
        }
    });
    let arm = vec2(8.5, -0.5);
    let turned = arm - Vec2::from_angle(-10f32.to_radians()).rotate(arm);
    moves(&shot, (-3.0, -3.0), vec2(0.0, 3.0));
    moves(&shot, (3.0, -2.0), vec2(-1.0, 0.0));
    [-2.2, 0.8].into_iter().for_each(|x| moves(&shot, (x + 0.01, 3.0), turned));
    studio.world_mut().despawn(spring);

    // Specks of 3 pixels, which cross more than their own width in a frame.
    studio.clear();
    studio.world_mut().despawn(screen);
    studio.change(view.camera, TemporalAntiAliasing::default());
    studio.insert_resource(GlobalAmbientLight::NONE);
    let white = unlit(Color::WHITE, AlphaMode::Opaque);
    let mesh = add_mesh(&mut studio, Rectangle::from_length(0.3), white, Vec3::ZERO);
    for (y, backend) in [(0, Backend::Cpu), (3, Backend::Gpu)] {
        let flying = format!("position: (-6.05, {y}.05, 0), velocity: (24, 0, 0)");
        studio.play_using(backend, &format!("{ONE}, {flying}, size: 0.3, look: {}", looks[0]));
    }
    let Shot(image) = film(&mut studio, &view, 20, |studio, time| {
        studio.change(mesh, Transform::from_xyz(-4.05 + 24.0 * time, -2.95, 0.0));
    });
    let [on_gpu, on_cpu, expected] = [0, 1, 2].map(|band| {
        image.enumerate_pixels().filter(|(_, y, _)| y / 34 == band).map(|it| it.2[0]).max().unwrap()
    });
    assert!(
        expected > 200 && on_cpu.abs_diff(expected) < 8 && on_gpu.abs_diff(expected) < 8,
        "{on_cpu} and {on_gpu}, beside {expected}"
    );
}

#[test]
fn particles_take_their_place_in_order_independent_transparency() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.change(view.camera, OrderIndependentTransparencySettings::default());
    // The pane covers the left half, and is sorted as if it were nearer than everything.
    let glass = unlit(Color::linear_rgba(0.0, 0.0, 1.0, 0.6), AlphaMode::Blend);
    let pane = Mesh::from(Rectangle::new(5.0, 10.0)).translated_by(vec3(-2.5, 0.0, 0.0));
    add_mesh(&mut studio, pane, glass, Vec3::ZERO);

    for backend in [Backend::Cpu, Backend::Gpu] {
        for (color, blend, before, behind) in [
            ("(1, 0, 0, 0.6)", "Alpha", [0.6, 0.0, 0.24], [0.24, 0.0, 0.6]),
            ("(1, 0, 0, 0.6)", "Add", [0.6, 0.0, 0.6], [0.24, 0.0, 0.6]),
            ("(1, 0, 0, 0.2)", "Premultiplied", [1.0, 0.0, 0.48], [0.4, 0.0, 0.6]),
        ] {
            for (y, z) in [(2, 3), (-2, -3)] {
                let look =
                    format!("color: {color}, look: Billboard(shape: Square, blend: {blend})");
                studio.play_using(
                    backend,
                    &format!("{ONE}, position: (0, {y}, {z}), size: 2, {look}"),
                );
            }
            let shot = studio.shoot(&view);
            shows(shot.at(-0.5, 2.0), before);
            shows(shot.at(-0.5, -2.0), behind);
            shows(shot.at(0.5, -2.0), [before[0], 0.0, 0.0]);
            studio.clear();
        }
    }

    // Fire before smoke, and smoke that is far too thick for the list of fragments.
    let square = "lifetime: 9, size: 10, look: Billboard(shape: Square";
    studio.play(&format!("bursts: [30], position: (z: -3), color: (0, 1, 0, 0.1), {square})"));
    let fire = studio.play(&format!(
        "bursts: [1], position: (z: -1), color: (1, 0, 0, 0.5), {square}, blend: Add)"
    ));
    studio.edit::<Transform>(fire).translation.y = 5.0;
    let shot = studio.shoot(&view);
    let smoke = 1.0 - 0.9f32.powi(30);
    shows(shot.at(2.0, -2.0), [0.0, smoke, 0.0]);
    shows(shot.at(-2.0, -2.0), [0.0, 0.4 * smoke, 0.6]);
    studio.clear();
    studio.play(&format!("bursts: [1], position: (z: -3), color: (0, 1, 0, 1), {square})"));
    studio.play(&format!(
        "bursts: [1], position: (z: -1), color: (1, 0, 0, 0.5), {square}, blend: Add)"
    ));
    shows(studio.shoot(&view).at(2.0, 2.0), [0.5, 1.0, 0.0]);
}

#[test]
fn a_mesh_particle_matches_a_mesh_in_a_mirror_and_with_deferred_lighting_and_occlusion() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    let sun = DirectionalLight { illuminance: 1500.0, ..default() };
    studio.spawn((sun, Transform::IDENTITY.looking_to(vec3(-1.0, -0.5, -1.0), Vec3::Y)));
    studio.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
    let opaque_render_method = OpaqueRendererMethod::Deferred;
    let deferred = StandardMaterial { opaque_render_method, ..Color::WHITE.into() };
    // A wall behind the cube, and a bar through it.
    add_mesh(&mut studio, Rectangle::from_length(9.0), deferred.clone(), Vec3::NEG_Z);
    add_mesh(&mut studio, Cuboid::new(9.0, 1.0, 4.0), deferred, Vec3::ZERO);
    let turn = Quat::from_axis_angle(vec3(1.0, 2.0, 0.0).normalize(), 40f32.to_radians());
    let shape = Mesh::from(Cuboid::from_length(4.0)).rotated_by(turn);
    let cube = add_mesh(&mut studio, shape, Color::WHITE.into(), Vec3::X);
    let look =
        "rotation: 40, size: 4, position: (1, 0, 0), look: Solid(shape: Cube, axis: (1, 2, 0))";
    let effects =
        [Backend::Cpu, Backend::Gpu].map(|it| studio.play_using(it, &format!("{ONE}, {look}")));

    let compare = |studio: &mut Studio, case: &str, effects: &[Entity], tolerance| {
        let mut alone = |shown: Entity| {
            for entity in studio.all::<Playback>().into_iter().chain([cube]) {
                let visibility = if entity == shown { default() } else { Visibility::Hidden };
                studio.change(entity, visibility);
            }
            studio.shoot(&view)
        };
        let expected = alone(cube);
        for &effect in effects {
            let wrong = alone(effect).differences(&expected, tolerance);
            assert!(wrong <= 10 && expected.lit_area() > 15.0, "{case}: {wrong} pixels differ");
        }
    };
    let flipped = Transform::from_xyz(0.0, 0.0, 20.0).with_scale(vec3(-1.0, 1.0, 1.0));
    studio.change(view.camera, (flipped, Camera { invert_culling: true, ..default() }));
    compare(&mut studio, "mirror", &effects, 2);
    studio.change(view.camera, flipped.with_scale(Vec3::ONE));
    studio.edit::<Camera>(view.camera).invert_culling = false;
    studio.change(view.camera, (DepthPrepass, DeferredPrepass));
    compare(&mut studio, "deferred", &effects[..1], 2);
    studio.change(view.camera, ScreenSpaceAmbientOcclusion::default());
    compare(&mut studio, "ambient occlusion", &effects[..1], 4);
}

#[test]
fn an_effect_heeds_a_visibility_range_and_not_shadow_caster() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() });
    let effect = studio.play(&format!("{ONE}, size: 2, look: Solid(Cube)"));
    studio.shoot(&view);
    assert!(studio.stats().draw_calls > 1);
    studio.change(effect, NotShadowCaster);
    assert_eq!(studio.stats().draw_calls, 1);
    // The camera is 20 away.
    for (start, end, area) in [(0.0, 19.0, 0.0), (19.0, 21.0, 4.0), (21.0, 99.0, 0.0)] {
        studio.change(effect, VisibilityRange::abrupt(start, end));
        assert_eq!(studio.shoot(&view).lit_area(), area);
    }
}
