//! Turns a mesh of any glTF character into cloth, and plays its clips in turn.
//!
//! `cargo run --example character_cape -- [FILE [MESH]]`. A wrong name gets an error that lists the nearest.

// A game with Bevy's default features does not need this.
#[path = "../crates/motes_studio/src/scene_types.rs"]
mod scene_types;

use std::{env, path::PathBuf, time::Duration};

use bevy::prelude::*;
use bevy_motes::prelude::*;

const SECONDS_A_CLIP: f32 = 4.0;

#[derive(Resource)]
struct Model(Handle<Gltf>);

fn main() {
    let mut arguments = env::args().skip(1);
    let own = || concat!(env!("CARGO_MANIFEST_DIR"), "/assets/effects/models/knight.glb").into();
    let file = PathBuf::from(arguments.next().unwrap_or_else(own))
        .canonicalize()
        .expect("the path of a glTF file");
    let mesh = arguments.next().unwrap_or_else(|| "Cape".into());
    let folder = file.parent().unwrap_or(&file).display().to_string();
    let name = PathBuf::from(file.file_name().unwrap_or_default());

    let setup = move |mut commands: Commands, assets: Res<AssetServer>| {
        commands.insert_resource(Model(assets.load(name.clone())));
        let scene = assets.load(GltfAssetLabel::Scene(0).from_asset(name.clone()));
        commands.spawn((WorldAssetRoot(scene), Cloth::of_mesh(&mesh)));

        commands.spawn((
            Camera3d::default(),
            Transform::from_xyz(3.5, 2.2, -3.5).looking_at(Vec3::Y, Vec3::Y),
        ));
        commands.spawn((
            DirectionalLight::default(),
            Transform::from_xyz(1.0, 2.0, -1.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    };
    App::new()
        .add_plugins((
            DefaultPlugins.set(AssetPlugin { file_path: folder, ..default() }),
            MotesPlugin::default(),
        ))
        .add_plugins(scene_types::register)
        .add_systems(Startup, setup)
        .add_systems(Update, (add_clips, play_in_turn))
        .run();
}

fn add_clips(
    players: Query<Entity, (With<AnimationPlayer>, Without<AnimationGraphHandle>)>,
    (model, files): (Res<Model>, Res<Assets<Gltf>>),
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) {
    let Some(file) = files.get(&model.0) else { return };
    for player in &players {
        let (graph, _) = AnimationGraph::from_clips(file.animations.clone());
        commands
            .entity(player)
            .insert((AnimationGraphHandle(graphs.add(graph)), AnimationTransitions::new()));
    }
}

fn play_in_turn(
    mut players: Query<(&mut AnimationPlayer, &mut AnimationTransitions, &AnimationGraphHandle)>,
    graphs: Res<Assets<AnimationGraph>>,
    time: Res<Time>,
) {
    for (mut player, mut transitions, graph) in &mut players {
        let clips: Vec<_> =
            graphs.get(graph).into_iter().flat_map(|graph| graph.nodes().skip(1)).collect();
        let due = clips.get((time.elapsed_secs() / SECONDS_A_CLIP) as usize % clips.len().max(1));
        if let Some(&clip) = due.filter(|&&clip| transitions.get_main_animation() != Some(clip)) {
            transitions.play(&mut player, clip, Duration::from_millis(250)).repeat();
        }
    }
}
