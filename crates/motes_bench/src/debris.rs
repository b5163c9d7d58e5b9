//! Textured, tumbling meshes, as particles and as Bevy's own entities.

use bevy::{asset::RenderAssetUsages, prelude::*, render::render_resource::*};
use bevy_motes::{DrawStats, ParticleMesh, prelude::*};

use crate::{
    frame::{Job, Scope, WholeFrame},
    measure::Side,
};

const SIZE: f32 = 0.12;
/// The pieces fill a box of this size.
const CLOUD: Vec3 = Vec3::new(24.0, 14.0, 6.0);
const DEGREES_A_SECOND: f32 = 120.0;

/// Adds the light, and returns the mesh and the material that both sides draw.
fn stage(world: &mut World) -> (Handle<Mesh>, MeshMaterial3d<StandardMaterial>) {
    let light = Transform::default().looking_to(vec3(-1.0, -2.0, -2.0), Vec3::Y);
    world.spawn((DirectionalLight::default(), light));
    let texels =
        (0..64 * 64).flat_map(|nth: u32| [255 - (nth % 64) as u8, 128 + (nth / 64) as u8, 90, 255]);
    let image = Image::new(
        Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
        TextureDimension::D2,
        texels.collect(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    );
    let image = world.add_asset::<Image>(image);
    (world.add_asset(Cuboid::from_length(1.0)), MeshMaterial3d(world.add_asset(image)))
}

pub fn motes(plugin: MotesPlugin, count: u32) -> Box<dyn Side> {
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugin).world_mut();
        let (mesh, material) = stage(world);
        let emitter = Emitter {
            keep_alive: count.into(),
            capacity: count,
            lifetime: bevy_motes::Value::FOREVER,
            shape: shape::Cuboid { size: CLOUD, ..default() }.into(),
            size: SIZE.into(),
            spin: DEGREES_A_SECOND.into(),
            ..default()
        };
        world.spawn((emitter, Solid { tumble: true, ..default() }, ParticleMesh(mesh), material));
    };
    let job = Job {
        name: "bevy_motes",
        row: "debris".into(),
        setup,
        has_started: |world| world.query::<&Playback>().iter(world).all(Playback::has_started),
        evidence: |world| {
            let stats = world.resource::<DrawStats>();
            format!("{} meshes, {} draw calls", stats.uploaded, stats.draw_calls)
        },
    };
    Box::new(WholeFrame::new(job, Scope::Frame, 0.5))
}

#[derive(Component)]
struct Tumbling(Dir3);

fn tumble(mut pieces: Query<(&mut Transform, &Tumbling)>, time: Res<Time>) {
    let angle = DEGREES_A_SECOND.to_radians() * time.delta_secs();
    pieces.par_iter_mut().for_each(|(mut transform, axis)| transform.rotate_axis(axis.0, angle));
}

pub fn entities(count: u32) -> Box<dyn Side> {
    let setup = |app: &mut App| {
        let world = app.add_systems(Update, tumble).world_mut();
        let (mesh, material) = stage(world);
        for nth in 0..count {
            // Roberts's sequence fills a box evenly.
            let spread =
                |nth: u32| (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * nth as f32).fract() - 0.5;
            let place =
                Transform::from_translation(spread(nth) * CLOUD).with_scale(Vec3::splat(SIZE));
            let axis = Dir3::new(spread(7 * nth)).unwrap_or(Dir3::Y);
            world.spawn((Mesh3d(mesh.clone()), material.clone(), place, Tumbling(axis)));
        }
    };
    let job = Job {
        name: "entities",
        row: "debris".into(),
        setup,
        has_started: |_| true,
        evidence: |world| format!("{} meshes", world.query::<&Tumbling>().iter(world).count()),
    };
    Box::new(WholeFrame::new(job, Scope::Frame, 0.5))
}
