//! Births on a model's moving surface.

use avian3d::parry::query::PointQuery;
use bevy::{
    asset::RenderAssetUsages,
    mesh::morph::{MeshMorphWeights, MorphAttributes},
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::*;

on_both_back_ends!(
    births_are_on_a_running_character,
    they_take_a_surfaces_colours_normals_and_velocity
);

fn births_are_on_a_running_character(backend: Backend) {
    let mut sim = game(backend);
    let knight =
        sim.spawn_model(KNIGHT, Transform::from_xyz(5.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)));
    sim.play_clip(knight, "Run");
    let effect = sim.play_on_model(
        knight,
        r#"(emitters: [
            (name: "all", shape: Character, rate: 30000, lifetime: 0.025, inherit_velocity: 1),
            (name: "sword", shape: Character(meshes: ["Sword"]), rate: 3000, lifetime: 0.025, inherit_velocity: 1),
            (name: "hand", follow: "hand.l", space: Local, keep_alive: 1),
        ])"#,
    );
    sim.start();
    sim.run(0.3);
    // A birth that keeps its surface's velocity is still on it at the end of its step.
    for (name, node, count) in [("all", knight, 500), ("sword", sim.node(knight, "Sword"), 50)] {
        let (surface, columns) = (
            reference_mesh(&sim.drawn_triangles(node)),
            sim.pool(sim.part(effect, name)).columns(),
        );
        let newborn: Vec<_> =
            (0..columns.age.len()).filter(|&it| columns.age[it] < 1.0 / 60.0).collect();
        within(newborn.len(), count - 1..=count + 1);
        for &index in &newborn {
            near(surface.distance_to_local_point(columns.position_of(index), false), 0.0, 1e-3);
        }
        assert!(newborn.iter().any(|&it| columns.velocity_of(it).length() > 1.0));
    }
    let hand = sim.get::<GlobalTransform>(sim.node(knight, "hand.l")).translation();
    near3(sim.get::<GlobalTransform>(sim.part(effect, "hand")).translation(), hand, 1e-4);
}

fn they_take_a_surfaces_colours_normals_and_velocity(backend: Backend) {
    let mut sim = game(backend);
    let world = sim.world_mut();
    let size = Extent3d { width: 2, height: 1, depth_or_array_layers: 1 };
    let texels = vec![255, 255, 0, 255, 0, 255, 255, 255];
    let image = world.add_asset::<Image>(Image::new(
        size,
        TextureDimension::D2,
        texels,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    ));
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(image));
    // A square that faces +z, which a morph target takes 2 along that.
    let mesh = Mesh::from(Rectangle::from_length(2.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, vec![[1.0, 0.0, 1.0, 1.0]; 4])
        .with_morph_targets(vec![MorphAttributes { position: 2.0 * Vec3::Z, ..default() }; 4]);
    let mesh = Mesh3d(world.add_asset(mesh));
    let model =
        sim.spawn(Transform::from_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2)));
    let square =
        sim.spawn((mesh, material, MeshMorphWeights::Value { weights: vec![0.0] }, ChildOf(model)));
    let effect = sim.play_on_model(
        model,
        &one_emitter(
            "shape: Character, bursts: [(count: 400, time: 0.49)], speed: 10, inherit_velocity: 1",
        ),
    );
    sim.start();
    for frame in 1..=30u8 {
        let time = f32::from(frame) / 60.0;
        sim.edit::<Transform>(square).translation.y = 3.0 * time;
        *sim.edit::<MeshMorphWeights>(square) = MeshMorphWeights::Value { weights: vec![time] };
        sim.frame();
    }
    let columns = sim.pool(effect).columns();
    assert_eq!(columns.key.len(), 400);
    for index in 0..400 {
        let at = columns.position_of(index);
        near3(columns.velocity_of(index), [12.0, 3.0, 0.0], 1e-2);
        near(at.x, 1.0 + 10.0 * 0.01, 1e-3);
        assert_eq!(
            columns.color[index].0,
            if at.z > 0.0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }
        );
    }
    near(mean(columns.position[1].iter().copied()), 1.5, 0.1);
}

#[test]
fn a_burst_waits_for_its_character_and_a_wrong_name_gets_the_nearest() {
    let mut sim = game(Backend::Cpu);
    let scene = WorldAssetRoot(sim.world().load_asset(format!("{KNIGHT}#Scene0")));
    let knight = sim.spawn(scene);
    let effect = sim.play_on_model(knight, &one_emitter("shape: Character, bursts: [99]"));
    sim.play_on_model(knight, &one_emitter(r#"shape: Character(meshes: ["Swrod"]), rate: 9"#));
    sim.start();
    sim.run(0.1);
    assert_eq!(sim.pool(effect).len(), 99);
    assert!(matches!(&logged("`Swrod`")[..], [error] if error.contains("nearest are `Sword`")));
}
