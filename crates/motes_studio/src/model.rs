//! Makes the effect a child of its preview's model, and plays that model's clip by the effect's clock.

use bevy::{asset::AssetPath, prelude::*, world_serialization::WorldInstanceReady};
use bevy_motes::{PlayState, Teleported, prelude::*, preview::PreviewModel};

/// The clip jumps to the effect's time when it is so many seconds from that, as after a seek.
const DRIFT: f32 = 0.1;

pub struct ModelPlugin;

impl Plugin for ModelPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Update, (choose, spawn_scene, animate).chain().in_set(Modelling))
            .add_observer(dress);
    }
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct Modelling;

/// On the root of a preview's model.
#[derive(Component)]
#[require(Transform, Visibility)]
pub struct Model {
    /// With its path from the asset folder.
    settings: PreviewModel,
    file: Handle<Gltf>,
    /// The one that stands on it.
    effect: Entity,
    /// Its clip's length, and how far that has played.
    duration: f32,
    time: f32,
}

/// On a model that has yet to be spawned.
#[derive(Component)]
pub struct Loading;

fn file_of(path: &str) -> AssetPath<'static> {
    AssetPath::try_parse(path).unwrap_or_default().without_label().into_owned()
}

/// The first scene of a glTF file.
pub fn scene_of(path: &str, server: &AssetServer) -> WorldAssetRoot {
    WorldAssetRoot(server.load(GltfAssetLabel::Scene(0).from_asset(file_of(path))))
}

fn choose(
    effect: Single<(Entity, &ParticleEffect)>,
    old: Option<Single<(Entity, &Model)>>,
    (assets, server): (Res<Assets<EffectAsset>>, Res<AssetServer>),
    mut commands: Commands,
) {
    let (effect, handle) = *effect;
    let Some(asset) = assets.get(&handle.0) else { return };
    let wanted = Some(&asset.effect().preview.model).filter(|it| !it.path.is_empty());
    let wanted = wanted.map(|it| PreviewModel { path: asset.resolve(&it.path), ..it.clone() });
    if old.as_ref().map(|it| (&it.1.settings, it.1.effect))
        == wanted.as_ref().map(|it| (it, effect))
    {
        return;
    }
    commands.entity(effect).remove::<ChildOf>();
    if let Some(old) = old {
        commands.entity(old.0).despawn();
    }
    if let Some(settings) = wanted {
        let file = server.load(file_of(&settings.path));
        commands
            .spawn((
                Model { settings, file, effect, duration: 0.0, time: 0.0 },
                Loading,
                WorldAssetRoot(default()),
            ))
            .add_child(effect);
    }
}

/// Asking for a scene while its file loads would load that twice, and spawn it twice. Until then the model
/// has an empty handle, so that the effect waits for it.
fn spawn_scene(
    model: Single<(Entity, &Model, &WorldAssetRoot), With<Loading>>,
    files: Res<Assets<Gltf>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let (root, model, spawned) = *model;
    if spawned.0 != Handle::default() {
        return;
    }
    match files.get(&model.file).map(|file| file.default_scene.as_ref().or(file.scenes.first())) {
        Some(Some(scene)) => _ = commands.entity(root).insert(WorldAssetRoot(scene.clone())),
        None if !server.recursive_dependency_load_state(&model.file).is_failed() => {}
        _ => _ = commands.entity(root).remove::<(Loading, WorldAssetRoot)>(),
    }
}

fn dress(
    ready: On<WorldInstanceReady>,
    mut models: Query<&mut Model>,
    (children, names): (Query<&Children>, Query<&Name>),
    mut players: Query<&mut AnimationPlayer>,
    (files, clips, mut graphs): (
        Res<Assets<Gltf>>,
        Res<Assets<AnimationClip>>,
        ResMut<Assets<AnimationGraph>>,
    ),
    mut commands: Commands,
) {
    let Ok(mut model) = models.get_mut(ready.entity) else { return };
    commands.entity(ready.entity).remove::<Loading>();
    let scene =
        children.get(ready.entity).ok().and_then(|all| all.iter().find(|&it| it != model.effect));
    let Some((scene, file)) = scene.zip(files.get(&model.file)) else { return };
    let PreviewModel { bone, clip, visible, .. } = model.settings.clone();
    if !visible {
        commands.entity(scene).insert(Visibility::Hidden);
        commands.entity(model.effect).try_insert(Visibility::Visible);
    }
    let nodes = || {
        children.iter_descendants(scene).filter_map(|it| Some((it, names.get(it).ok()?.as_str())))
    };
    match nodes().find(|it| it.1 == bone) {
        _ if bone.is_empty() => {}
        Some((node, _)) => _ = commands.entity(model.effect).try_insert(ChildOf(node)),
        None => error!(
            "the preview's model has no bone `{bone}`; it has: {}",
            listed(nodes().map(|it| it.1))
        ),
    }
    let Some(handle) = file.named_animations.get(&*clip) else {
        if !clip.is_empty() {
            error!(
                "the preview's model has no clip `{clip}`; it has: {}",
                listed(file.named_animations.keys().map(|it| &**it))
            );
        }
        return;
    };
    model.duration = clips.get(handle).map_or(0.0, AnimationClip::duration);
    let (graph, node) = AnimationGraph::from_clip(handle.clone());
    let graph = graphs.add(graph);
    for entity in children.iter_descendants(scene) {
        if let Ok(mut player) = players.get_mut(entity) {
            player.play(node).repeat().set_speed(0.0);
            commands.entity(entity).insert(AnimationGraphHandle(graph.clone()));
        }
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.join(", ")
}

fn animate(
    model: Single<(Entity, &mut Model)>,
    playback: Single<&Playback, With<ParticleEffect>>,
    mut players: Query<&mut AnimationPlayer>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (root, mut model) = model.into_inner();
    let has_jumped = (model.time - playback.time() as f32).abs() > DRIFT;
    if has_jumped {
        model.time = playback.time() as f32;
    }
    // The way from the rest pose to the clip's first is no motion either.
    if has_jumped || model.time == 0.0 {
        commands.entity(root).try_insert(Teleported);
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
