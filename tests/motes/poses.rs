//! Poses compose as Bevy's `GlobalTransform`s do, under mirrors and uneven scales too.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

on_both_back_ends!(an_emitter_fires_where_its_global_transform_points);

fn an_emitter_fires_where_its_global_transform_points(backend: Backend) {
    let scales =
        [(-1.0, 1.0, 1.0), (1.0, -1.0, -1.0), (3.0, 0.5, 1.0), (-2.0, 1.0, 0.5), (0.25, 0.25, 1.0)];
    let turned = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_euler(
        EulerRot::XYZ,
        0.3,
        0.7,
        1.1,
    ));
    let tilted = Transform::from_rotation(Quat::from_rotation_z(-60f32.to_radians()));
    let mut sim = Sim::on(backend, 60.0);
    let mut cases = Vec::new();
    for scale in scales {
        for space in ["World", "Local"] {
            let outer =
                Transform::from_scale(scale.into()).with_rotation(Quat::from_rotation_y(0.4));
            let parent = sim.spawn(outer);
            let effect = sim.play(&format!(
                "bursts: [1], lifetime: 9, shape: Cone(angle: 0), speed: 4, tilt: (0, 0, -60), space: {space}, \
                 forces: [Gravity(0, -2, 0), Attractor(strength: 2, center: (0, 1e6, 0))]"
            ));
            sim.world_mut().entity_mut(effect).insert((turned, ChildOf(parent)));
            cases.push((effect, space, GlobalTransform::from(outer) * turned * tilted));
        }
    }
    sim.run(1.0);
    for (effect, space, global) in cases {
        let own = sim.pool(effect).columns().position_of(0);
        let found = if space == "Local" { global.transform_point(own) } else { own };
        // Forces are in world units. One that is not uniform acts at the start of each step.
        let up = global.affine().transform_vector3(Vec3::Y).normalize();
        let forced = Vec3::NEG_Y + up * (1.0 + 1.0 / 60.0);
        near3(found, global.transform_point(Vec3::Y * 4.0) + forced, 2e-3);
    }
}
