//! 10,000 balls of radius 0.5, with friction 0.5 and no rotation, dropped into a 30×30 box.

use bevy::math::Vec3;
use bevy_motes::MotesPlugin;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::{
    app::MainWorld,
    measure::Side,
    options::Options,
    stepped::{Stepped, threads},
};

const RADIUS: f32 = 0.5;
const FRICTION: f32 = 0.5;
const HEIGHT: f32 = 40.0;
const WARM_UP: f32 = 15.0;
/// Stillness is measured over 5 s.
const STILL_FRAMES: usize = 300;
/// The paddle's radians a second.
const TURNING: f32 = 0.5;

/// The fewest at which Motes' stirred balls overlap no more than the peers' do.
const STIRRED_SUBSTEPS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Sleeping {
    On,
    Off,
}

#[derive(Clone, Copy)]
pub struct Pile {
    count: u32,
    is_stirred: bool,
}

fn describe(before: &[Vec3], after: &[Vec3]) -> String {
    let pairs = after
        .iter()
        .enumerate()
        .flat_map(|(index, a)| after[..index].iter().map(|b| a.distance(*b)));
    let overlaps: Vec<f32> =
        pairs.map(|distance| 2.0 * RADIUS - distance).filter(|&overlap| overlap > 0.0).collect();
    let overlap = 100.0 * overlaps.iter().sum::<f32>() / overlaps.len() as f32 / RADIUS;
    let still = before.iter().zip(after).filter(|(a, b)| a.distance(**b) < 1e-3).count();
    let still = 100.0 * still as f32 / after.len() as f32;
    format!(
        "{} balls, overlap {overlap:.2}% of the radius, {still:.2}% move under 1 mm in 5 s",
        after.len()
    )
}

impl Pile {
    pub fn resting(options: &Options) -> Self {
        Self { count: options.scaled(10_000), is_stirred: false }
    }

    pub fn stirred(options: &Options) -> Self {
        Self { is_stirred: true, ..Self::resting(options) }
    }

    fn width(self) -> f32 {
        0.3 * (self.count as f32).sqrt()
    }

    /// It stands on the floor, and turns about the middle.
    fn paddle(self) -> Vec3 {
        Vec3::new(0.8 * self.width(), 6.0, 1.0)
    }

    /// Random places that do not overlap, the same for both sides.
    fn starts(self) -> Vec<Vec3> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut places: Vec<Vec3> = Vec::new();
        let room = Vec3::new(self.width(), HEIGHT, self.width()) - 2.0 * RADIUS;
        let paddle = self.paddle() * Vec3::new(0.5, 1.0, 0.5) + 2.0 * RADIUS;
        while places.len() < self.count as usize {
            let unit =
                Vec3::from([(); 3].map(|()| random.random::<f32>())) - Vec3::new(0.5, 0.0, 0.5);
            let place = unit * room + Vec3::Y * RADIUS;
            let is_clear = !self.is_stirred || place.abs().cmpgt(paddle).any();
            if is_clear && places.iter().all(|other| other.distance(place) > 2.0 * RADIUS) {
                places.push(place);
            }
        }
        places
    }

    pub fn motes(self, plugin: MotesPlugin) -> Box<dyn Side> {
        use bevy::prelude::*;
        use bevy_motes::{Value, prelude::*};
        let emitter = Emitter {
            bursts: vec![self.count.into()],
            lifetime: Value::FOREVER,
            size: (2.0 * RADIUS).into(),
            forces: vec![force::Gravity::default().into()],
            collision: Collision {
                mutual: true,
                friction: FRICTION,
                restitution: 0.0,
                substeps: if self.is_stirred {
                    STIRRED_SUBSTEPS
                } else {
                    Collision::default().substeps
                },
                ..default()
            },
            ..default()
        };
        let scatter = move |mut pool: Single<&mut Particles>| {
            if pool.columns().age.first() == Some(&0.0) {
                let mut columns = pool.columns_mut();
                self.starts()
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, place)| columns.set_position(index, place));
            }
        };
        let setup = |app: &mut App| {
            app.add_plugins(plugin);
            app.add_systems(
                MotesStep,
                scatter.after(MotesSystems::Spawn).before(MotesSystems::Force),
            );
            let walls = ParticleCollider::new(ColliderShape::Container(vec3(
                self.width(),
                2.0 * HEIGHT,
                self.width(),
            )));
            app.world_mut().spawn((walls, Transform::from_xyz(0.0, HEIGHT, 0.0)));
            if self.is_stirred {
                let paddle = ParticleCollider::new(ColliderShape::Box(self.paddle()));
                let place = Transform::from_xyz(0.0, self.paddle().y / 2.0, 0.0);
                let paddle = app.world_mut().spawn((paddle, place)).id();
                app.add_systems(
                    Update,
                    move |mut places: Query<&mut Transform>, time: Res<Time>| {
                        places
                            .get_mut(paddle)
                            .expect("it stays")
                            .rotate_y(TURNING * time.delta_secs());
                    },
                );
            }
            app.world_mut().spawn((emitter, Solid::default()));
        };
        Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| {
            let state = |world: &mut World| {
                let pool = world.query::<&Particles>().single(world).expect("there is one emitter");
                let places: Vec<Vec3> =
                    (0..pool.len()).map(|index| pool.columns().position_of(index)).collect();
                (places, pool.state_hash())
            };
            let (before, _) = state(app.world_mut());
            (0..STILL_FRAMES).for_each(|_| app.main_mut().update());
            let (after, hash) = state(app.world_mut());
            format!("{}, hash {hash:016x}", describe(&before, &after))
        }))
    }

    pub fn rapier(self, sleeping: Sleeping) -> Box<dyn Side> {
        use rapier3d::prelude::*;
        let mut world = PhysicsWorld::new();
        let side = self.width() / 2.0;
        for (inward, depth) in [
            (Vector::Y, 0.0),
            (Vector::X, side),
            (-Vector::X, side),
            (Vector::Z, side),
            (-Vector::Z, side),
        ] {
            let wall = ColliderBuilder::new(SharedShape::halfspace(inward)).friction(FRICTION);
            world.insert(RigidBodyBuilder::fixed().translation(-inward * depth), wall);
        }
        if self.is_stirred {
            let half = self.paddle() / 2.0;
            let body = RigidBodyBuilder::kinematic_velocity_based().translation(Vector::Y * half.y);
            let paddle = ColliderBuilder::cuboid(half.x, half.y, half.z).friction(FRICTION);
            world.insert(body.angvel(Vector::Y * TURNING), paddle);
        }
        for place in self.starts() {
            let body = RigidBodyBuilder::dynamic()
                .translation(place.to_array().into())
                .lock_rotations()
                .can_sleep(sleeping == Sleeping::On);
            world.insert(body, ColliderBuilder::ball(RADIUS).friction(FRICTION));
        }
        let evidence = |world: &mut PhysicsWorld| {
            let places = |world: &PhysicsWorld| -> Vec<bevy::math::Vec3> {
                let balls = world.bodies.iter().filter(|(_, body)| body.is_dynamic());
                balls.map(|(_, body)| body.translation().to_array().into()).collect()
            };
            let before = places(world);
            (0..STILL_FRAMES).for_each(|_| world.step());
            describe(&before, &places(world))
        };
        Stepped { name: "rapier3d", world, step: |it| it.step(), evidence }.warmed_up(WARM_UP)
    }

    pub fn box3d(self) -> Box<dyn Side> {
        type Scene = (boxddd::World, Vec<boxddd::BodyId>);
        /// Four substeps are what Box3D advises.
        fn step((world, _): &mut Scene) {
            world.step(1.0 / 60.0, 4).expect("Box3D steps");
        }
        let evidence = |scene: &mut Scene| {
            let places = |(world, balls): &Scene| -> Vec<Vec3> {
                let places = balls.iter().map(|&it| world.body_position(it).expect("it is there"));
                places.map(|at| Vec3::new(at.x, at.y, at.z)).collect()
            };
            let before = places(scene);
            (0..STILL_FRAMES).for_each(|_| step(scene));
            describe(&before, &places(scene))
        };
        let world = self.box3d_world().expect("the scene is valid");
        Stepped { name: "Box3D", world, step, evidence }.warmed_up(WARM_UP)
    }

    fn box3d_world(self) -> boxddd::Result<(boxddd::World, Vec<boxddd::BodyId>)> {
        use boxddd::{BodyType, BoxHull, Foundation, MotionLocks, Sphere};
        let engine = Foundation::initialize_default()?;
        let settings = engine.world_def_builder().gravity([0.0, -9.81, 0.0]).enable_sleep(false);
        let mut world = engine.create_world(settings.worker_count(threads()).build()?)?;
        let material = engine.shape_def_builder().density(1.0).friction(FRICTION).build()?;

        let (side, wall) = (self.width() / 2.0 + HEIGHT, BoxHull::cube(HEIGHT)?);
        let walls =
            [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|it| it * side + Vec3::Y * 10.0);
        for center in walls.into_iter().chain([Vec3::NEG_Y * HEIGHT]) {
            let body = world
                .create_body(engine.body_def_builder().position(center.to_array()).build()?)?;
            world.create_hull_shape(body, &material, &wall)?;
        }
        if self.is_stirred {
            let half = self.paddle() / 2.0;
            let body = engine
                .body_def_builder()
                .body_type(BodyType::Kinematic)
                .position([0.0, half.y, 0.0]);
            let body = world.create_body(body.angular_velocity([0.0, TURNING, 0.0]).build()?)?;
            world.create_hull_shape(body, &material, &BoxHull::new(half.x, half.y, half.z)?)?;
        }
        let locks = MotionLocks {
            angular_x: true,
            angular_y: true,
            angular_z: true,
            ..MotionLocks::default()
        };
        let mut balls = Vec::new();
        for place in self.starts() {
            let body = engine.body_def_builder().body_type(BodyType::Dynamic).motion_locks(locks);
            let body = world.create_body(body.position(place.to_array()).build()?)?;
            world.create_sphere_shape(body, &material, &Sphere::new([0.0; 3], RADIUS))?;
            balls.push(body);
        }
        Ok((world, balls))
    }
}
