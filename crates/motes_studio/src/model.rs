//! Makes the effect a child of its preview's model, and plays that model's clip by the effect's clock.

use bevy::{asset::AssetPath, prelude::*};
use bevy_motes::{PlayState, prelude::*, preview::PreviewModel};

/// The clip jumps to the effect's time when it is so many seconds from that, as after a seek.
const DRIFT: f32 = 0.1;

pub struct ModelPlugin;

impl Plugin for ModelPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Update, (attach, dress, animate).chain().in_set(Modelling));
    }
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Modelling;

/// On the root of a preview's model.
#[derive(Component)]
pub struct Model {
    /// With its path from the asset folder.
    settings: PreviewModel,
    file: Handle<Gltf>,
    /// Its clip's length, and how far that has played.
    duration: f32,
    time: f32,
}

/// On a model that has yet to be spawned.
#[derive(Component)]
pub struct Loading;

/// The first scene of a glTF file.
pub fn scene_of(path: &str, server: &AssetServer) -> WorldAssetRoot {
    let path = AssetPath::try_parse(path).unwrap_or_default().without_label().into_owned();
    WorldAssetRoot(server.load(GltfAssetLabel::Scene(0).from_asset(path)))
}

fn attach(
    effect: Single<(Entity, &ParticleEffect, Has<ChildOf>)>,
    old: Option<Single<(Entity, &Model)>>,
    (assets, server): (Res<Assets<EffectAsset>>, Res<AssetServer>),
    mut commands: Commands,
) {
    let (effect, handle, is_attached) = *effect;
    let Some(asset) = assets.get(&handle.0) else { return };
    let wanted = Some(&asset.effect().preview.model).filter(|it| !it.path.is_empty());
    let wanted = wanted.map(|it| PreviewModel { path: asset.resolve(&it.path), ..it.clone() });
    if old.as_ref().map(|it| &it.1.settings) == wanted.as_ref() && is_attached == wanted.is_some() {
        return;
    }
    commands.entity(effect).remove::<ChildOf>();
    if let Some(old) = old {
        commands.entity(old.0).despawn();
    }
    if let Some(settings) = wanted {
        let path =
            AssetPath::try_parse(&settings.path).unwrap_or_default().without_label().into_owned();
        let (scene, file) = (scene_of(&settings.path, &server), server.load(path));
        commands
            .spawn((scene, Model { settings, file, duration: 0.0, time: 0.0 }, Loading))
            .add_child(effect);
    }
}

fn dress(
    model: Single<(Entity, &mut Model), With<Loading>>,
    (children, effects): (Query<&Children>, Query<(), With<ParticleEffect>>),
    mut players: Query<&mut AnimationPlayer>,
    (files, clips, server): (Res<Assets<Gltf>>, Res<Assets<AnimationClip>>, Res<AssetServer>),
    mut graphs: ResMut<Assets<AnimationGraph>>,
    mut commands: Commands,
) {
    let (root, mut model) = model.into_inner();
    let scene =
        children.get(root).ok().and_then(|all| all.iter().find(|&it| !effects.contains(it)));
    let Some((scene, file)) = scene.zip(files.get(&model.file)) else {
        if server.recursive_dependency_load_state(&model.file).is_failed() {
            commands.entity(root).remove::<Loading>();
        }
        return;
    };
    commands.entity(root).remove::<Loading>();
    commands.entity(scene).insert_if(Visibility::Hidden, || !model.settings.visible);
    let Some(clip) = file.named_animations.get(&*model.settings.clip) else {
        if !model.settings.clip.is_empty() {
            let mut names: Vec<_> = file.named_animations.keys().map(|it| &**it).collect();
            names.sort_unstable();
            error!(
                "the preview's model has no clip `{}`; it has: {}",
                model.settings.clip,
                names.join(", ")
            );
        }
        return;
    };
    model.duration = clips.get(clip).map_or(0.0, AnimationClip::duration);
    let (graph, node) = AnimationGraph::from_clip(clip.clone());
    let graph = graphs.add(graph);
    for entity in children.iter_descendants(scene) {
        if let Ok(mut player) = players.get_mut(entity) {
            player.play(node).repeat().set_speed(0.0);
            commands.entity(entity).insert(AnimationGraphHandle(graph.clone()));
        }
    }
}

fn animate(
    mut model: Single<&mut Model>,
    playback: Single<&Playback, With<ParticleEffect>>,
    mut players: Query<&mut AnimationPlayer>,
    time: Res<Time>,
) {
    if (model.time - playback.time() as f32).abs() > DRIFT {
        model.time = playback.time() as f32;
    }
    if playback.has_started() && playback.state() != PlayState::Paused {
        model.time += time.delta_secs() * playback.speed;
    }
    for mut player in &mut players {
        for (_, animation) in player.playing_animations_mut() {
            animation.set_seek_time(model.time % model.duration.max(1e-3));
        }
    }
}
