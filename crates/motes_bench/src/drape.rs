//! A 100×100 cloth of 1 m and 10 kg, with shear and bending, that is hung by an edge and falls over a sphere.

use bevy::prelude::*;
use bevy_motes::{ClothGrid, ClothMass, ClothShape, Selection, prelude::*};

use crate::{
    app::{FRAME, MainWorld},
    fountain::census,
    measure::Side,
    options::Options,
    stepped::{Stepped, threads},
};

/// Jolt takes no vertex that is lighter than a gram.
const MASS: f32 = 10.0;
const SUBSTEPS: u32 = 16;
/// In newtons for each metre. Jolt's cloth flies apart if its shear springs are rigid.
const SHEAR: f32 = 20.0;
const BEND: f32 = 2.0;
const TETHER: f32 = 1.0;
const CENTER: Vec3 = vec3(0.5, -0.35, 0.4);
const RADIUS: f32 = 0.25;
const THICKNESS: f32 = 0.01;
const FRICTION: f32 = 0.2;
const WARM_UP: f32 = 1.0;

#[derive(Clone, Copy)]
pub struct Drape {
    side: u32,
}

/// How much longer than at rest the rows and columns are, for particles in the order of the grid.
fn stretch(places: &[Vec3]) -> String {
    let side = places.len().isqrt();
    let along = (0..places.len()).filter(|it| it % side < side - 1).map(|it| (it, it + 1));
    let strains: Vec<f32> = along
        .chain((side..places.len()).map(|it| (it - side, it)))
        .map(|(a, b)| (100.0 * (places[a].distance(places[b]) * (side - 1) as f32 - 1.0)).max(0.0))
        .collect();
    let (mean, worst) = (
        strains.iter().sum::<f32>() / strains.len() as f32,
        strains.iter().copied().fold(0.0, f32::max),
    );
    let touching = places.iter().filter(|it| it.distance(CENTER) < RADIUS + THICKNESS).count();
    format!("stretch {mean:.2}% on average, {worst:.1}% at worst, {touching} on the sphere")
}

impl Drape {
    pub fn new(options: &Options) -> Self {
        Self { side: options.scaled(100 * 100).isqrt() }
    }

    fn pinned(self) -> impl Iterator<Item = u32> {
        (0..self.side).map(move |column| column * self.side)
    }

    fn setup(self, app: &mut App, plugin: MotesPlugin, damping: f32, tether: f32) {
        let grid =
            ClothGrid { across: Vec3::X, down: Vec3::Z, columns: self.side, rows: self.side };
        let world = app.add_plugins(plugin).world_mut();
        world.spawn(Cloth {
            shape: ClothShape::Grid(grid),
            pins: vec![Selection::Indices(self.pinned().collect()).into()],
            mass: ClothMass::Total(MASS),
            shear: SHEAR,
            tether,
            bend: BEND,
            damping,
            thickness: THICKNESS,
            friction: FRICTION,
            substeps: SUBSTEPS,
            ..default()
        });
        world.spawn((
            ParticleCollider::new(ColliderShape::Sphere(RADIUS)),
            Transform::from_translation(CENTER),
        ));
    }

    pub fn motes(self, plugin: MotesPlugin) -> Box<dyn Side> {
        Box::new(MainWorld::new(
            "bevy_motes",
            WARM_UP,
            |app| self.setup(app, plugin, 0.1, TETHER),
            |app| {
                let world = app.world_mut();
                let pool = world.query::<&Particles>().single(world).expect("there is one cloth");
                stretch(
                    &(0..pool.len()).map(|it| pool.columns().position_of(it)).collect::<Vec<_>>(),
                )
            },
        ))
    }

    /// It is damped, and has had time to settle.
    pub fn motes_at_rest(self, plugin: MotesPlugin) -> Box<dyn Side> {
        Box::new(MainWorld::new(
            "bevy_motes",
            30.0,
            |app| self.setup(app, plugin, 2.0, Cloth::default().tether),
            |app| census(app.world_mut()),
        ))
    }

    pub fn jolt(self) -> Box<dyn Side> {
        use oxijolt::*;
        let side = self.side;
        let vertex = |index: u32| {
            let place = vec3((index / side) as f32, 0.0, (index % side) as f32) / (side - 1) as f32;
            let inverse_mass =
                if index.is_multiple_of(side) { 0.0 } else { (side * side) as f32 / MASS };
            SoftBodyVertex { inverse_mass, ..SoftBodyVertex::new(place.to_array().into()) }
        };
        let corners = (0..side * (side - 1)).filter(|it| it % side < side - 1);
        let faces = corners.flat_map(|a| [[a, a + 1, a + side], [a + 1, a + side + 1, a + side]]);
        let attributes = SoftBodyVertexAttributes::default()
            .shear_compliance(1.0 / SHEAR)
            .bend_compliance(Some(1.0 / BEND))
            .long_range_attachment(LongRangeAttachment::GeodesicDistance, TETHER);
        let shared = SoftBodySharedSettings::builder(
            (0..side * side).map(vertex).collect(),
            faces.collect(),
        )
        .create_constraints(SoftBodyBendType::Distance, attributes)
        .build()
        .expect("the cloth is valid");

        let settings = WorldSettings::default().gravity([0.0, -9.81, 0.0].into());
        let mut world = PhysicsWorld::new(settings.worker_threads((threads() - 1).max(1)))
            .expect("Jolt starts");
        let sphere = Shape::new_sphere(RADIUS).expect("it has a radius");
        let place =
            BodySettings::new_static().position(CENTER.to_array().into()).friction(FRICTION);
        world.create_body(&sphere, &place).expect("there is room");
        let settings = SoftBodySettings::default()
            .num_iterations(SUBSTEPS)
            .vertex_radius(THICKNESS / 2.0)
            .friction(FRICTION)
            .linear_damping(0.1)
            .allow_sleeping(false);
        let cloth = world.create_soft_body(&shared, &settings).expect("there is room");
        Stepped {
            name: "Jolt",
            world: (world, cloth),
            step: |(world, _)| _ = world.step(FRAME.as_secs_f32()).expect("Jolt steps"),
            evidence: |(world, cloth)| {
                let vertices = world.soft_body(*cloth).expect("it is there").vertices();
                let places =
                    vertices.iter().map(|it| bevy::math::Vec3::from_array(it.position.into()));
                stretch(&places.collect::<Vec<_>>())
            },
        }
        .warmed_up(WARM_UP)
    }
}
