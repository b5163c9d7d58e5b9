//! The effects that the window offers, and the one that it plays.

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_motes::{Inspector, WhenFinished, prelude::*, scenes::Scene};

use crate::{
    source::{Source, short_name},
    stage::Handling,
};

const OWN_FILES: &str = "Your files";
/// The most entries of the asset folder that are looked at.
const MAX_SEARCHED: usize = 20_000;

#[derive(Resource)]
pub struct Library {
    /// Group by group.
    pub entries: Vec<Entry>,
    /// An index into `entries`.
    pub chosen: usize,
    root: PathBuf,
    playing: Option<(AssetId<EffectAsset>, Entity)>,
    /// From the command line, for the first effect.
    parameters: EffectParameters,
}

pub struct Entry {
    pub name: String,
    pub group: &'static str,
    /// A file is loaded when it is first chosen. It is then kept, and with it the inspector's edits.
    pub effect: Option<Handle<EffectAsset>>,
    pub file: Option<PathBuf>,
    scene: Option<Scene>,
}

impl Entry {
    fn built_in(scene: Scene, assets: &mut Assets<EffectAsset>) -> Self {
        let effect = scene.load().ok().map(|effect| assets.add(effect));
        Self {
            name: scene.name().into(),
            group: scene.group(),
            effect,
            file: None,
            scene: Some(scene),
        }
    }

    fn own(file: Option<&Path>, effect: Option<Handle<EffectAsset>>) -> Self {
        Self {
            name: file.map_or("untitled".into(), short_name),
            group: OWN_FILES,
            effect,
            file: file.map(PathBuf::from),
            scene: None,
        }
    }

    fn is(&self, id: AssetId<EffectAsset>) -> bool {
        self.effect.as_ref().is_some_and(|it| it.id() == id)
    }
}

/// The effect files at or below a folder. Hidden folders, links and a build's `target` are passed over.
fn effect_files(root: &Path) -> Vec<PathBuf> {
    let (mut pending, mut found, mut left) =
        (VecDeque::from([root.to_owned()]), Vec::new(), MAX_SEARCHED);
    while let Some(folder) = pending.pop_front() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(left) {
            let name = entry.file_name().to_string_lossy().into_owned();
            left -= 1;
            if name.ends_with(".effect.ron") {
                found.push(entry.path());
            } else if entry.file_type().is_ok_and(|it| it.is_dir())
                && !name.starts_with('.')
                && name != "target"
            {
                pending.push_back(entry.path());
            }
        }
    }
    found.sort();
    found
}

impl Library {
    pub fn new(first: &Source, parameters: EffectParameters, world: &mut World) -> Self {
        let root = first.root();
        let (mut files, opened) = (
            effect_files(&root),
            if let Source::File(file) = first { Some(root.join(file.asset.path())) } else { None },
        );
        files.retain(|it| Some(it) != opened.as_ref());
        let assets = &mut *world.resource_mut();
        let own = opened.iter().chain(&files).map(|file| Entry::own(Some(file), None));
        let entries: Vec<_> =
            own.chain(Scene::all().iter().map(|&scene| Entry::built_in(scene, assets))).collect();
        let is_first = |entry: &Entry| entry.scene.map(Source::BuiltIn).as_ref() == Some(first);
        Self {
            chosen: entries.iter().position(is_first).unwrap_or(0),
            entries,
            root,
            playing: None,
            parameters,
        }
    }

    fn add_first(&mut self, entry: Entry) {
        self.entries.insert(0, entry);
        self.chosen += 1;
    }
}

/// What the inspector has opened or made joins the user's files. So does a scene that has been saved, and the gallery gets a fresh one.
pub fn follow_files(
    mut library: ResMut<Library>,
    (inspector, server): (Res<Inspector>, Res<AssetServer>),
    mut assets: ResMut<Assets<EffectAsset>>,
) {
    for handle in inspector.opened().iter().rev() {
        if library.entries.iter().any(|it| it.is(handle.id())) {
            continue;
        }
        let file = server
            .get_path(handle)
            .map(|it| library.root.join(it.path()))
            .or_else(|| inspector.file_of(handle).map(PathBuf::from));
        match library
            .entries
            .iter_mut()
            .find(|it| file.is_some() && it.file == file && it.effect.is_none())
        {
            Some(entry) => entry.effect = Some(handle.clone()),
            None => library.add_first(Entry::own(file.as_deref(), Some(handle.clone()))),
        }
    }
    for index in 0..library.entries.len() {
        let entry = &library.entries[index];
        let Some(path) = entry
            .effect
            .as_ref()
            .and_then(|it| inspector.file_of(it))
            .filter(|&it| Some(it) != entry.file.as_deref())
        else {
            continue;
        };
        let saved = Entry::own(Some(path), entry.effect.clone());
        let Some(scene) = entry.scene else {
            library.entries[index] = saved;
            continue;
        };
        library.entries[index] = Entry::built_in(scene, &mut assets);
        library.add_first(saved);
        if library.chosen == index + 1 {
            library.chosen = 0;
        }
    }
}

pub fn play(
    mut library: ResMut<Library>,
    mut inspector: ResMut<Inspector>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    let Library { entries, chosen, root, playing, parameters } = &mut *library;
    // The inspector lists what has unsaved edits, and choosing one there plays it.
    if playing.is_some_and(|(id, _)| entries[*chosen].is(id)) {
        *chosen = inspector
            .selected()
            .and_then(|id| entries.iter().position(|it| it.is(id)))
            .unwrap_or(*chosen);
    }
    let Entry { effect, file, .. } = &mut entries[*chosen];
    let within = file.as_ref().and_then(|it| it.strip_prefix(&root).ok());
    let effect = effect
        .get_or_insert_with(|| within.map(|it| server.load(it.to_owned())).unwrap_or_default());
    if let Some((_, old)) = playing.take_if(|(id, _)| *id != effect.id()) {
        commands.entity(old).try_despawn();
        commands.insert_resource(Handling::default());
    }
    playing.get_or_insert_with(|| {
        inspector.select(&*effect);
        let playback = Playback::default().with_when_finished(WhenFinished::Restart);
        let bundle = (ParticleEffect(effect.clone()), playback, std::mem::take(parameters));
        (effect.id(), commands.spawn(bundle).id())
    });
}
