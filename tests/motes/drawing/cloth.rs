//! Cloth and springs are drawn.

use bevy::prelude::*;
use bevy_motes::{ClothShape, Pin, Selection, ShapeMesh, prelude::*};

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
