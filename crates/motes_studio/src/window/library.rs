//! The effects that the window offers, and the one that it plays.

use bevy::prelude::*;
use bevy_motes::{Inspector, WhenFinished, prelude::*, scenes::Scene};

use crate::{source::Source, stage::Handling};

const OWN_FILES: &str = "Your files";

#[derive(Resource)]
pub struct Library {
    /// Group by group.
    pub entries: Vec<Entry>,
    /// An index into `entries`.
    pub chosen: usize,
    playing: Option<(AssetId<EffectAsset>, Entity)>,
    /// From the command line, for the first effect.
    parameters: EffectParameters,
}

pub struct Entry {
    pub name: String,
    pub group: &'static str,
    /// It is kept, and with it the inspector's edits.
    pub effect: Handle<EffectAsset>,
    scene: Option<Scene>,
}

impl Entry {
    fn built_in(scene: Scene, assets: &mut Assets<EffectAsset>) -> Self {
        let effect = scene.load().map(|effect| assets.add(effect)).unwrap_or_default();
        Self { name: scene.name().into(), group: scene.group(), effect, scene: Some(scene) }
    }

    fn file(path: &std::path::Path, effect: Handle<EffectAsset>) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.trim_end_matches(".effect.ron").into();
        Self { name, group: OWN_FILES, effect, scene: None }
    }
}

impl Library {
    pub fn new(first: &Source, parameters: EffectParameters, world: &mut World) -> Self {
        let assets = &mut *world.resource_mut();
        let mut entries: Vec<_> =
            Scene::all().iter().map(|&scene| Entry::built_in(scene, assets)).collect();
        if let Source::File(file) = first {
            entries.insert(0, Entry::file(&file.shown, world.load_asset(file.asset.clone())));
        }
        let is_first = |entry: &Entry| entry.scene.map(Source::BuiltIn).as_ref() == Some(first);
        let chosen = entries.iter().position(is_first).unwrap_or(0);
        Self { entries, chosen, playing: None, parameters }
    }
}

/// A scene that has been saved becomes one of the user's files, and the gallery gets a fresh one.
pub fn follow_saves(
    mut library: ResMut<Library>,
    (inspector, mut assets): (Res<Inspector>, ResMut<Assets<EffectAsset>>),
) {
    let Library { entries, chosen, .. } = &mut *library;
    for index in 0..entries.len() {
        let Some(path) = inspector.file_of(&entries[index].effect) else { continue };
        let file = Entry::file(path, entries[index].effect.clone());
        let Some(scene) = entries[index].scene else {
            entries[index] = file;
            continue;
        };
        entries[index] = Entry::built_in(scene, &mut assets);
        entries.insert(0, file);
        *chosen = if *chosen == index { 0 } else { *chosen + 1 };
    }
}

pub fn play(
    mut library: ResMut<Library>,
    mut inspector: ResMut<Inspector>,
    mut commands: Commands,
) {
    let Library { entries, chosen, playing, parameters } = &mut *library;
    // The inspector lists what has unsaved edits, and choosing one there plays it.
    if playing.is_some_and(|(id, _)| id == entries[*chosen].effect.id()) {
        let is_selected = |entry: &Entry| Some(entry.effect.id()) == inspector.selected();
        *chosen = entries.iter().position(is_selected).unwrap_or(*chosen);
    }
    let effect = &entries[*chosen].effect;
    if let Some((_, old)) = playing.take_if(|(id, _)| *id != effect.id()) {
        commands.entity(old).despawn();
        commands.insert_resource(Handling::default());
    }
    playing.get_or_insert_with(|| {
        inspector.select(effect);
        let playback = Playback::default().with_when_finished(WhenFinished::Restart);
        let bundle = (ParticleEffect(effect.clone()), playback, std::mem::take(parameters));
        (effect.id(), commands.spawn(bundle).id())
    });
}
