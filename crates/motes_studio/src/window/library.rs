//! The effects that the window offers, and the one that it plays.

use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent},
    prelude::*,
};
use bevy_motes::{Picture, WhenFinished, prelude::*, scenes::Scene};

use crate::{
    error::Error,
    source::{self, Source},
    stage::Handling,
};

#[derive(Resource)]
pub struct Library {
    pub sources: Vec<Source>,
    /// An index into `sources`.
    pub chosen: usize,
    /// What is wrong with the chosen file, or with the last picture dropped.
    pub error: Option<String>,
    playing: Option<Playing>,
    /// Replaces the picture that an effect emits from.
    picture: Option<Picture>,
    /// From the command line, for the first effect.
    parameters: EffectParameters,
}

struct Playing {
    index: usize,
    entity: Entity,
    /// The effect as its source has it.
    original: Handle<EffectAsset>,
    /// Whether the entity's effect is still to be made from the original.
    stale: bool,
}

impl Library {
    pub fn new(first: Source, picture: Option<Picture>, parameters: EffectParameters) -> Self {
        let mut sources: Vec<Source> = Scene::all().iter().copied().map(Source::BuiltIn).collect();
        let chosen = sources.iter().position(|source| *source == first).unwrap_or_else(|| {
            sources.insert(0, first);
            0
        });
        Self { sources, chosen, error: None, playing: None, picture, parameters }
    }
}

pub fn play(
    mut library: ResMut<Library>,
    (mut assets, server): (ResMut<Assets<EffectAsset>>, Res<AssetServer>),
    mut changes: MessageReader<AssetEvent<EffectAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<EffectAsset>>,
    mut commands: Commands,
) {
    let Library { sources, chosen, error, playing, picture, parameters } = &mut *library;
    if let Some(old) = playing.take_if(|playing| playing.index != *chosen) {
        commands.entity(old.entity).despawn();
        commands.insert_resource(Handling::default());
        *error = None;
    }
    let playing = playing.get_or_insert_with(|| {
        let original = match &sources[*chosen] {
            Source::BuiltIn(scene) => {
                scene.load().map(|effect| assets.add(effect)).unwrap_or_default()
            }
            Source::File(file) => server.load(file.asset.clone()),
        };
        let playback = Playback::default().with_when_finished(WhenFinished::Restart);
        let entity =
            commands.spawn((ParticleEffect::default(), playback, std::mem::take(parameters))).id();
        Playing { index: *chosen, entity, original, stale: true }
    });

    let id = playing.original.id();
    if changes.read().filter(|change| change.is_added(id) || change.is_modified(id)).count() > 0 {
        playing.stale = true;
        *error = assets.get(id).and_then(EffectAsset::error).map(ToString::to_string);
    }
    if let Some(failure) = failures.read().filter(|failure| failure.id == id).last() {
        *error = Some(match &failure.error {
            AssetLoadError::AssetLoaderError(inner) => {
                inner.error().to_string().lines().next().unwrap_or_default().to_owned()
            }
            other => other.to_string(),
        });
    }
    if std::mem::take(&mut playing.stale) {
        let repainted = assets
            .get(id)
            .zip(picture.as_ref())
            .and_then(|(effect, picture)| effect.emitting_from(picture));
        let handle = repainted.map_or(playing.original.clone(), |effect| assets.add(effect));
        commands.entity(playing.entity).insert(ParticleEffect(handle));
    }
}

pub fn take_dropped_picture(
    mut drops: MessageReader<FileDragAndDrop>,
    assets: Res<Assets<EffectAsset>>,
    mut library: ResMut<Library>,
) {
    for drop in drops.read() {
        let FileDragAndDrop::DroppedFile { path_buf, .. } = drop else { continue };
        let Library { playing: Some(playing), picture, error, .. } = &mut *library else {
            continue;
        };
        let result = source::read_picture(path_buf).and_then(|dropped| {
            let effect = assets.get(&playing.original);
            effect
                .and_then(|effect| effect.emitting_from(&dropped))
                .ok_or(Error::NoPictureShape)?;
            (*picture, playing.stale) = (Some(dropped), true);
            Ok(())
        });
        *error = result.err().map(|why| why.to_string());
    }
}
