//! Models as colliders.

use std::f32::consts::FRAC_PI_4;

use avian3d::parry::query::{Ray, RayCast};

use super::*;

on_both_back_ends!(
    no_fast_particle_leaves_a_closed_mesh,
    a_scene_stops_particles_as_its_meshes_come_and_move,
    the_storm_stays_out_of_doors
);

fn no_fast_particle_leaves_a_closed_mesh(backend: Backend) {
    let mut sim = game(backend);
    let ball = Mesh3d(sim.world_mut().add_asset(Sphere::new(3.0).mesh().ico(6).unwrap()));
    let place = Transform::from_xyz(40.0, 5.0, 0.0)
        .with_rotation(Quat::from_rotation_x(1.0))
        .with_scale(vec3(1.0, -0.5, 2.0));
    sim.spawn((ModelCollider, ball, place));
    let effects = [0, 1].map(|radius| {
        sim.play(&format!(
            "bursts: [1500], position: (40, 5, 0), speed: 100, lifetime: 9, size: 0.1, collision: (restitution: 1, friction: 0, radius: {radius})"
        ))
    });
    sim.start();
    sim.run(1.0);
    for effect in effects {
        let to_ball = place.compute_affine().inverse();
        let radii =
            sim.positions(effect).into_iter().map(|at| to_ball.transform_point3(at).length());
        within(radii.fold(0.0, f32::max), 2.7..=3.0);
        near(mean(sim.velocities(effect).iter().map(|it| it.length())), 100.0, 0.5);
    }
}

fn a_scene_stops_particles_as_its_meshes_come_and_move(backend: Backend) {
    let mut sim = game(backend);
    let level = sim
        .spawn((ModelCollider, Transform::from_xyz(0.0, 1.0, 0.0).with_scale(vec3(2.0, 1.0, 1.0))));
    let landing = |sim: &mut Sim| {
        let drop = sim.play("bursts: [1], position: (1, 9, 0), velocity: (y: -100), lifetime: 0.2, collision: (response: Stick, radius: 0)");
        sim.start();
        sim.run(0.15);
        sim.positions(drop)[0].y
    };
    near(landing(&mut sim), -6.0, 1e-3);

    // A slope of 45° under a parent that is twice as wide is sheared, to a slope of a half.
    let plane = sim.world_mut().add_asset::<Mesh>(Plane3d::new(Vec3::Y, Vec2::splat(4.0)));
    let node =
        sim.spawn((Transform::from_rotation(Quat::from_rotation_z(FRAC_PI_4)), ChildOf(level)));
    sim.spawn((Mesh3d(plane.clone()), ChildOf(node)));
    near(landing(&mut sim), 1.5, 1e-3);
    *sim.edit::<Transform>(node) = Transform::from_xyz(0.0, 2.0, 0.0);
    near(landing(&mut sim), 3.0, 1e-3);
    sim.world_mut().resource_mut::<Assets<Mesh>>().get_mut(&plane).unwrap().translate_by(Vec3::Y);
    near(landing(&mut sim), 4.0, 1e-3);
    sim.world_mut().entity_mut(node).insert(MotesLayers::NONE);
    near(landing(&mut sim), -6.0, 1e-3);
    sim.world_mut().entity_mut(node).remove::<MotesLayers>();
    near(landing(&mut sim), 4.0, 1e-3);
    sim.world_mut().entity_mut(level).remove::<ModelCollider>();
    near(landing(&mut sim), -6.0, 1e-3);
}

fn the_storm_stays_out_of_doors(backend: Backend) {
    let mut sim = game(backend);
    let model = sim.spawn_model("models/cloister.glb", ());
    sim.frame();
    let level = reference_mesh(&sim.drawn_triangles(model));
    let storm = sim.play_scene("storm", &[("intensity", 0.01)]);
    sim.world_mut().entity_mut(storm).insert(backend);
    sim.start();
    sim.run(0.2);
    let drops = sim.part(storm, "drops");
    within(sim.pool(drops).len(), 8_500..=11_000);
    // Each has come in a straight line from the sky, and some have blown in under the arches.
    for (at, velocity) in sim.positions(drops).into_iter().zip(sim.velocities(drops)) {
        assert!(
            !level.intersects_local_ray(&Ray::new(at, -velocity), 2.0),
            "a drop is indoors, at {at}"
        );
    }
    assert!(sim.positions(drops).iter().any(|at| at.x > 7.5 && at.z.abs() < 7.0 && at.y < 1.0));
}

#[test]
fn a_spawned_scene_holds_up_a_cloth_and_names_its_mesh_in_a_hit() {
    let mut sim = game(Backend::Cpu);
    let model =
        sim.spawn_model("models/cloister.glb", (ModelCollider, Transform::from_xyz(0.0, 2.0, 0.0)));
    let cloth = sim.play_file(
        "(cloths: [(position: (3, 3, 3), shape: Grid(down: (0, 0, 1), columns: 8, rows: 8))])",
    );
    sim.play("bursts: [1], position: (0, 9, -1.3), velocity: (y: -20), collision: (response: Kill, report_hits: true)");
    let mut hit = None;
    sim.watch(1.5, |sim| {
        hit = hit.or(sim
            .world()
            .resource::<Messages<ParticleHit>>()
            .iter_current_update_messages()
            .next()
            .map(|it| it.collider))
    });
    assert_eq!(hit, Some(sim.mesh_of(model, "Well")));
    sim.positions(sim.part(cloth, "cloth0")).iter().for_each(|at| near(at.y, 2.01, 3e-3));
}

#[test]
fn a_model_that_cannot_be_used_gets_one_error_and_the_effect_plays() {
    let mut sim = game(Backend::Cpu);
    for (path, word) in
        [("no-level.glb", "no-level.glb"), ("models/cloister.glb#Wel", "nearest are `Well`")]
    {
        let text = format!(r#"(emitters: [(rate: 60)], colliders: [(shape: Model("{path}"))])"#);
        let effects = [0; 2].map(|_| sim.play_file(&text));
        sim.start();
        sim.run(0.1);
        assert!(!sim.pool(effects[1]).is_empty());
        assert_eq!(logged_by_a_loader(word).len(), 1, "{:?}", logged(word));
    }
}
