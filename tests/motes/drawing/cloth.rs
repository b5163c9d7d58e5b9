//! Cloth and springs are drawn.

use bevy::prelude::*;
use bevy_motes::{ClothGrid, ClothShape, Pin, Selection, ShapeMesh, prelude::*};

use super::*;

const SQUARE: &str = "position: (-3, 3, 0), shape: Grid(across: (x: 6), down: (y: -6), columns: 4, rows: 4), forces: []";

#[test]
fn each_look_of_a_cloth_covers_its_area_in_2d_and_3d() {
    let looks = [
        ("Surface", 36.0),
        ("Dots(Square), size: 1", 16.0),
        ("Springs(0.2)", 8.0 * 6.0 * 0.2 - 0.3),
    ];
    for flat in [false, true] {
        let mut studio = Studio::new();
        let view = if flat { studio.view_2d() } else { studio.view_3d() };
        for (look, area) in looks {
            studio.clear();
            studio.play_file(&format!("(cloths: [({SQUARE}, look: {look})])"));
            studio.shoot(&view);
            studio.run(0.2);
            near(studio.shoot(&view).lit_area(), area, 0.3);
        }
    }
}

#[test]
fn a_surface_takes_the_games_material_on_both_sides_and_its_pins_do_not_lag() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.insert_resource(GlobalAmbientLight::NONE);
    let light = DirectionalLight { illuminance: 3000.0, ..default() };
    studio.spawn((light, ChildOf(view.camera)));
    let red = studio
        .world_mut()
        .resource_mut::<Assets<StandardMaterial>>()
        .add(Color::srgb(1.0, 0.0, 0.0));
    let mesh = studio.world_mut().resource_mut::<Assets<Mesh>>().add(Rectangle::new(4.0, 4.0));
    let pins = [Selection::Top, Selection::Bottom].map(Pin::from).into();
    let cloth = studio.spawn((
        Cloth { pins, ..default() },
        ShapeMesh(mesh),
        ClothSurface::default(),
        MeshMaterial3d(red),
    ));
    studio.shoot(&view);
    assert!(matches!(studio.get::<Cloth>(cloth).shape, ClothShape::Mesh(_)));
    for z in [-20.0, 20.0] {
        studio
            .change(view.camera, Transform::from_xyz(0.0, 0.0, z).looking_at(Vec3::ZERO, Vec3::Y));
        let shot = studio.shoot(&view);
        assert!(is_red(shot.at(0.0, 0.0)) && shot.lit_area() == 16.0);
    }

    // The picture is of the very frame in which it moves, and that frame takes no step.
    let bone = studio.spawn(Transform::IDENTITY);
    studio.edit::<Cloth>(cloth).pins.iter_mut().for_each(|pin| pin.follow = "bone".into());
    studio.change(cloth, Anchors::default().with("bone", bone));
    studio.run(0.1);
    studio.edit::<Transform>(bone).translation.x = 3.0;
    let shot = Shot(offscreen::capture(&mut studio, &view.target, Duration::ZERO).unwrap());
    assert!(is_red(shot.at(4.5, 0.0)) && shot.at(0.5, 0.0) == [0; 3]);
}

#[test]
fn a_surface_is_on_its_particles_and_lit_under_any_scale() {
    let mut studio = Studio::new();
    let view = studio.view_3d();
    studio.insert_resource(GlobalAmbientLight::NONE);
    studio.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, ChildOf(view.camera)));
    let file = r##"(cloths: [(position: (0.5, 1, 0), shape: Grid(across: (x: 1.5)), forces: [], color: "#ff0000")])"##;
    for x in [1.0, -1.0] {
        studio.clear();
        let effect = studio.play_file(file);
        let modifiers = EffectModifiers { scale: 2.0, ..default() };
        studio.change(effect, (modifiers, Transform::from_scale(vec3(x, 1.5, 1.0))));
        let shot = studio.shoot(&view);
        near(shot.lit_area(), 3.0 * 3.0, 0.3);
        assert!(is_red(shot.at(1.2 * x, 2.8)) && is_red(shot.at(3.8 * x, 0.2)));
    }

    // In 2D, z may be scaled to nothing, and gusts stay in the plane.
    studio.clear();
    studio.world_mut().despawn(view.camera);
    let view = studio.view_2d();
    let effect = studio.play_file(file);
    studio.change(effect, Transform::from_scale(vec3(-2.0, 3.0, 0.0)));
    let shot = studio.shoot(&view);
    assert!(is_red(shot.at(-1.2, 2.8)) && is_red(shot.at(-3.8, 0.2)));
    let flag = studio.play_file("(cloths: [(pins: [Left], air: (wind: (x: 6), gusts: 3))])");
    studio.shoot(&view);
    studio.run(0.1);
    assert!(studio.positions(flag).iter().all(|at| at.z == 0.0));
}

#[test]
fn a_copy_has_a_surface_of_its_own_and_what_is_replaced_is_freed() {
    let mut studio = Studio::new();
    studio.register_bevy_types();
    let view = studio.view_3d();
    let counts = |studio: &mut Studio| {
        studio.run(0.1);
        let world = studio.world();
        (world.resource::<Assets<Mesh>>().len(), world.resource::<Assets<StandardMaterial>>().len())
    };
    let (meshes, materials) = counts(&mut studio);
    let cloth = studio.spawn((Cloth { forces: vec![], ..default() }, ClothSurface::default()));
    studio.shoot(&view);
    let saved = studio.save(cloth);
    for (x, copy) in [(2.0, studio.load(&saved)[&cloth]), (4.0, studio.clone_of(cloth, true))] {
        studio.edit::<Transform>(copy).translation.x = x;
        studio.edit::<Cloth>(copy).color = Color::srgb(0.0, 1.0, 0.0);
    }
    drop(saved);
    let shot = studio.shoot(&view);
    near(shot.lit_area(), 3.0, 0.2);
    assert!(shot.at(0.5, -0.5)[0] / 3 > shot.at(2.5, -0.5)[0].max(shot.at(4.5, -0.5)[0]));

    for rows in 2..6 {
        let mut settings = studio.edit::<Cloth>(cloth);
        settings.shape = ClothShape::Grid(ClothGrid { rows, ..default() });
        settings.color = Color::srgb(0.1 * rows as f32, 0.0, 0.0);
        studio.frame();
    }
    assert_eq!(counts(&mut studio), (meshes + 3, materials + 3));
    let own = studio.world_mut().resource_mut::<Assets<StandardMaterial>>().add(Color::WHITE);
    studio.change(cloth, MeshMaterial3d(own));
    assert_eq!(counts(&mut studio), (meshes + 3, materials + 3));
    for entity in studio.all::<ClothSurface>() {
        studio.world_mut().entity_mut(entity).remove::<ClothSurface>();
    }
    assert_eq!(counts(&mut studio), (meshes, materials + 1));
}

#[test]
fn a_spring_is_a_line_between_its_ends() {
    let mut studio = Studio::new();
    let views = [studio.view_2d(), studio.view_3d()];
    studio.change(
        views[1].camera,
        (bevy::core_pipeline::prepass::NormalPrepass, DistanceFog::default()),
    );
    let anchor = studio.spawn(Transform::from_xyz(-3.0, -4.0, 0.0));
    let bob = studio.spawn((Particle::default(), Transform::from_xyz(3.0, 4.0, 0.0)));
    studio.spawn((
        Spring::new(anchor, bob),
        SpringLook { width: 1.0, color: Color::srgb(1.0, 0.0, 0.0), ..default() },
    ));
    studio.run(0.5);
    for view in &views {
        let shot = studio.shoot(view);
        near(shot.lit_area(), 10.0, 0.2);
        assert!(is_red(shot.at(1.5, 2.0)));
    }
}

#[test]
fn a_surface_becomes_3d_when_a_3d_camera_follows_a_2d_one() {
    let mut studio = Studio::new();
    let flat = studio.view_2d();
    studio.play_file(&format!("(cloths: [({SQUARE})])"));
    studio.shoot(&flat);
    let view = studio.view_3d();
    studio.run(0.2);
    near(studio.shoot(&view).lit_area(), 36.0, 0.3);
}
