//! What a physics engine or a game moves in `FixedUpdate` goes by fits and starts from frame to frame.
//! Particles must feel its true velocity.

use avian3d::prelude::{Collider, LinearVelocity, PhysicsPlugins, RigidBody};
use bevy::prelude::*;

use crate::harness::*;

#[test]
fn debris_rests_on_a_rising_avian_lift() {
    for fps in [30.0, 60.0, 144.0] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default()));
        let mut sim = Sim::of(app, fps);
        let body = (RigidBody::Kinematic, LinearVelocity(Vec3::Y * 2.0));
        let lift = sim.spawn((body, Collider::cuboid(4.0, 1.0, 4.0), Transform::IDENTITY));
        let debris = sim.play(
            "position: (y: 1), bursts: [9], shape: Box(2, 0, 2), lifetime: 99, forces: [Gravity]",
        );
        sim.run(3.0);
        sim.watch(2.0, |sim| {
            let resting = sim.get::<Transform>(lift).translation.y + 0.55;
            for (at, velocity) in sim.positions(debris).iter().zip(sim.velocities(debris)) {
                near(velocity.y, 2.0, 0.01);
                // It follows the lift by at most one of the lift's ticks and one of its own steps.
                within(at.y - resting, -2.0 / 64.0 - 2.0 / 60.0..=1e-3);
            }
        });
    }
}

#[test]
fn particles_inherit_the_true_velocity_of_an_owner_that_moves_in_fixed_ticks() {
    #[derive(Component)]
    struct Ship;
    fn fly(mut ship: Single<&mut Transform, With<Ship>>, time: Res<Time>) {
        ship.translation.x += 30.0 * time.delta_secs();
    }
    for fps in [30.0, 60.0, 144.0] {
        let mut sim = Sim::at(fps);
        sim.add_systems(FixedUpdate, fly);
        let ship = sim.spawn((Ship, Transform::IDENTITY));
        let exhaust = sim.play("rate: 200, lifetime: 1, inherit_velocity: 1");
        sim.world_mut().entity_mut(exhaust).insert(ChildOf(ship));
        sim.run(1.5);
        let velocities = sim.velocities(exhaust);
        assert!(velocities.len() >= 199);
        for velocity in velocities {
            near3(velocity, Vec3::X * 30.0, 0.01);
        }
    }
}
