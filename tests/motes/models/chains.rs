//! Chains of bones.

use std::f32::consts::TAU;

use motes_ecs::ClothState;

use super::*;

#[test]
fn a_plume_swings_alike_at_any_scale_and_is_written_back_in_the_same_frame() {
    let angles = [0.01, 100.0].map(|scale| {
        let mut sim = game(Backend::Cpu);
        let knight = sim.spawn_model(KNIGHT, Transform::from_scale(Vec3::splat(scale)));
        let bones = [0, 1, 2, 3].map(|nth| sim.node(knight, &format!("plume.{nth}")));
        let plume = sim.spawn((
            Cloth { forces: Vec::new(), thickness: 0.0, ..Cloth::of_bones("plume.0") },
            ChildOf(knight),
        ));
        sim.play_clip(knight, "Run");
        let mut widest = 0.0f32;
        sim.watch(2.0, |sim| {
            for (&bone, &particle) in bones.iter().zip(&sim.get::<ClothState>(plume).drawn) {
                near3(sim.get::<GlobalTransform>(bone).translation(), particle, 0.01 * scale);
                widest =
                    widest.max(sim.get::<Transform>(bone).rotation.angle_between(Quat::IDENTITY));
            }
        });
        sim.world_mut().despawn(plume);
        assert!(bones.iter().all(|&bone| sim.get::<Transform>(bone).rotation == Quat::IDENTITY));
        widest
    });
    within(angles[0].to_degrees(), 8.0..=70.0);
    near(angles[0], angles[1], 0.03);
}

#[test]
fn a_bone_sags_by_gravity_over_its_frequency_squared_and_follows_its_animation() {
    let mut sim = Sim::new();
    let body = sim.spawn(Transform::default());
    let tail = sim.spawn((Name::new("Tail"), Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(body)));
    sim.play_on_model(
        body,
        r#"(cloths: [(shape: Bones(root: "Tail", frequency: 1.5, damping_ratio: 1))])"#,
    );
    let slope = |sim: &Sim| sim.get::<Transform>(tail).rotation * Vec3::X;
    let sag = (9.81 / (1.5 * TAU).powi(2)) / 2.0;
    sim.run(2.0);
    near3(slope(&sim), vec3(1.0, -sag, 0.0).normalize(), 2e-3);
    sim.watch(3.0, |sim| sim.edit::<Transform>(tail).rotation = Quat::from_rotation_y(TAU / 4.0));
    sim.frame();
    near3(slope(&sim), vec3(0.0, -sag, -1.0).normalize(), 2e-3);
}
