//! Capes of 500 vertices, each skinned to two animated joints, with bending, greatest distances and back stops.

use bevy::{
    asset::RenderAssetUsages,
    camera::visibility::{SetViewVisibility, VisibilitySystems},
    mesh::{
        Indices, PrimitiveTopology, VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};
use bevy_motes::{Air, ClothMass, Selection, Skinning, prelude::*};

use crate::{
    app::{FRAME, MainWorld},
    measure::{Side, milliseconds},
};

const COLUMNS: u32 = 20;
const ROWS: u32 = 25;
const SPACING: f32 = 0.05;
const VERTICES: u32 = COLUMNS * ROWS;
/// Jolt has its default. Motes needs one more for no more stretch.
const JOLT_SUBSTEPS: u32 = 5;
const SUBSTEPS: u32 = 6;
/// In newtons for each metre.
const BEND: f32 = 2.0;
/// The fraction of a vertex's greatest distance at which its back stop is.
const BACK_STOP: f32 = 0.5;
const WARM_UP: f32 = 2.0;
/// The frames over which stretch is measured.
const MEASURED: u32 = 120;

/// It hangs from the origin and faces +z.
fn rest(vertex: u32) -> Vec3 {
    vec3((vertex % COLUMNS) as f32 - 0.5 * (COLUMNS - 1) as f32, -((vertex / COLUMNS) as f32), 0.0)
        * SPACING
}

fn faces() -> Vec<[u32; 3]> {
    let corners = (0..VERTICES - COLUMNS).filter(|vertex| vertex % COLUMNS < COLUMNS - 1);
    corners.flat_map(|a| [[a, a + COLUMNS, a + 1], [a + 1, a + COLUMNS, a + COLUMNS + 1]]).collect()
}

/// The share of the hips in a vertex's skinning. The chest has the rest.
fn weight(vertex: u32) -> f32 {
    (vertex / COLUMNS) as f32 / (ROWS - 1) as f32
}

/// The chest and the hips of a character who sets off, runs to and fro at up to 3 m/s, and twists.
fn joints(character: u32, time: f32) -> [Transform; 2] {
    let (phase, effort) = (time * 2.0 + character as f32, time.min(1.0));
    let place = vec3(
        3.0 * character as f32,
        0.05 * effort * (4.0 * phase).sin(),
        1.5 * effort * phase.sin(),
    );
    let twist = 0.5 * effort * (2.0 * phase).sin();
    [twist, -0.5 * twist]
        .map(|angle| Transform::from_translation(place).with_rotation(Quat::from_rotation_y(angle)))
}

/// How much longer than at rest the edges of faces are.
#[derive(Default)]
struct Stretch {
    sum: f64,
    count: u32,
    worst: f32,
}

impl Stretch {
    fn add(&mut self, positions: &[Vec3]) {
        for (a, b) in faces().into_iter().flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]) {
            let strain = (positions[a as usize].distance(positions[b as usize])
                / rest(a).distance(rest(b))
                - 1.0)
                .max(0.0);
            (self.sum, self.count, self.worst) =
                (self.sum + f64::from(strain), self.count + 1, self.worst.max(strain));
        }
    }

    fn describe(&self) -> String {
        format!(
            "stretch {:.2}% on average, {:.1}% at worst",
            100.0 * self.sum / f64::from(self.count),
            100.0 * self.worst
        )
    }
}

#[derive(Component)]
struct Joint {
    character: u32,
    index: usize,
}

fn animate(mut all: Query<(&mut Transform, &Joint)>, time: Res<Time>) {
    for (mut transform, joint) in &mut all {
        *transform = joints(joint.character, time.elapsed_secs())[joint.index];
    }
}

fn mesh() -> Mesh {
    let weights: Vec<_> =
        (0..VERTICES).map(|it| [1.0 - weight(it), weight(it), 0.0, 0.0]).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            (0..VERTICES).map(rest).collect::<Vec<_>>(),
        )
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[0, 1, 0, 0]; VERTICES as usize]),
        )
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
        .with_inserted_indices(Indices::U32(faces().concat()))
        .with_computed_normals()
}

pub fn motes(plugin: MotesPlugin, count: u32) -> Box<dyn Side> {
    let free = f32::INFINITY;
    let cloth = Cloth {
        pins: vec![Selection::Indices((0..COLUMNS).collect()).into()],
        // Jolt has no limits on the motion that reaches a cloth, and no air.
        skin: Skinning {
            back_stop: BACK_STOP,
            max_speed: free,
            max_acceleration: free,
            max_turn: free,
            fit_body: false,
            ..default()
        },
        air: Air { density: 0.0, ..default() },
        mass: ClothMass::Total(1.0),
        bend: BEND,
        substeps: SUBSTEPS,
        ..Cloth::of_mesh("Cape")
    };
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugin).add_systems(Update, animate).world_mut();
        let mesh = Mesh3d(world.add_asset(mesh()));
        let inverse_bindposes =
            world.add_asset::<SkinnedMeshInverseBindposes>(vec![Mat4::IDENTITY; 2]);
        for character in 0..count {
            let root = ChildOf(
                world.spawn((cloth.clone(), Transform::IDENTITY, Visibility::default())).id(),
            );
            let joint = |index| {
                world
                    .spawn((
                        Joint { character, index },
                        joints(character, 0.0)[index],
                        root.clone(),
                    ))
                    .id()
            };
            let skin = SkinnedMesh {
                inverse_bindposes: inverse_bindposes.clone(),
                joints: (0..2).map(joint).collect(),
            };
            world.spawn((Name::new("Cape"), mesh.clone(), skin, root));
        }
    };
    Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| {
        // Only a mesh that is seen is written to.
        let see = |mut all: Query<&mut ViewVisibility>| {
            all.iter_mut().for_each(|mut it| it.set_visible())
        };
        app.add_systems(PostUpdate, see.in_set(VisibilitySystems::CheckVisibility));
        let mut stretch = Stretch::default();
        for _ in 0..MEASURED {
            app.main_mut().update();
            let world = app.world_mut();
            for handle in world.query::<&Mesh3d>().iter(world) {
                let positions = world
                    .resource::<Assets<Mesh>>()
                    .get(handle)
                    .and_then(|it| it.attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3());
                stretch.add(
                    &positions
                        .expect("it has positions")
                        .iter()
                        .map(|&at| at.into())
                        .collect::<Vec<_>>(),
                );
            }
        }
        format!("{}, {}", stretch.describe(), crate::fountain::census(app.world_mut()))
    }))
}

struct Jolt {
    world: oxijolt::PhysicsWorld,
    capes: Vec<oxijolt::BodyId>,
    time: f32,
}

fn jolt_settings() -> oxijolt::SoftBodySharedSettings {
    use oxijolt::*;
    let vertex = |index| {
        let inverse_mass = if index < COLUMNS { 0.0 } else { VERTICES as f32 };
        SoftBodyVertex { inverse_mass, ..SoftBodyVertex::new(rest(index).to_array().into()) }
    };
    let attributes = SoftBodyVertexAttributes::default()
        .bend_compliance(Some(1.0 / BEND))
        .long_range_attachment(LongRangeAttachment::GeodesicDistance, 1.0);
    let mut builder = SoftBodySharedSettings::builder((0..VERTICES).map(vertex).collect(), faces())
        .create_constraints(SoftBodyBendType::Distance, attributes)
        .inv_binds(
            (0..2).map(|joint| SoftBodyInvBind::new(joint, [0.0; 3].into(), Quat::IDENTITY)),
        );
    for vertex in 0..VERTICES {
        let weights = [(0, 1.0 - weight(vertex)), (1, weight(vertex)), (0, 0.0), (0, 0.0)]
            .map(|(joint, share)| SoftBodySkinWeight::new(joint, share));
        let reach = rest(vertex).y.abs();
        let back_stop =
            (reach > 0.0).then_some(SoftBodyBackStop { distance: BACK_STOP * reach, radius: 40.0 });
        builder = builder.skinned(SoftBodySkinned {
            vertex,
            weights,
            max_distance: Some(reach),
            back_stop,
        });
    }
    builder.build().expect("the cape is valid")
}

pub fn jolt(count: u32) -> Box<dyn Side> {
    use oxijolt::*;
    let others = (crate::stepped::threads() - 1).max(1);
    let settings =
        WorldSettings::default().gravity([0.0, -9.81, 0.0].into()).worker_threads(others);
    let (mut world, shared) = (PhysicsWorld::new(settings).expect("Jolt starts"), jolt_settings());
    let cape = |character| {
        let place = joints(character, 0.0)[0].translation.to_array().into();
        let settings = SoftBodySettings::default()
            .position(place)
            .num_iterations(JOLT_SUBSTEPS)
            .linear_damping(0.5)
            .allow_sleeping(false);
        world.create_soft_body(&shared, &settings).expect("there is room")
    };
    let capes = (0..count).map(cape).collect();
    let mut side = Jolt { world, capes, time: 0.0 };
    (0..(WARM_UP * 60.0) as u32).for_each(|_| side.step());
    Box::new(side)
}

impl Jolt {
    fn step(&mut self) {
        self.time += FRAME.as_secs_f32();
        for (character, &cape) in (0..).zip(&self.capes) {
            let convert = |it: Transform| oxijolt::JointTransform {
                translation: it.translation.to_array().into(),
                rotation: it.rotation.to_array().into(),
            };
            let pose = oxijolt::SkeletonPose {
                root_offset: [0.0; 3].into(),
                joints: joints(character, self.time).map(convert).into(),
            };
            self.world
                .soft_body_mut(cape)
                .and_then(|mut it| it.skin_vertices(&pose))
                .expect("the pose is valid");
        }
        _ = self.world.step(FRAME.as_secs_f32()).expect("Jolt steps");
    }
}

impl Side for Jolt {
    fn name(&self) -> &'static str {
        "Jolt"
    }

    fn frame(&mut self) -> f64 {
        milliseconds(|| self.step())
    }

    fn evidence(&mut self) -> String {
        let mut stretch = Stretch::default();
        for _ in 0..MEASURED {
            self.step();
            for &cape in &self.capes {
                let vertices = self.world.soft_body(cape).expect("it is there").vertices();
                stretch.add(
                    &vertices
                        .iter()
                        .map(|it| Vec3::from_array(it.position.into()))
                        .collect::<Vec<_>>(),
                );
            }
        }
        stretch.describe()
    }
}
