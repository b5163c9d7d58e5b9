//! What a scene's animations do to its nodes.

use super::{
    library::Library,
    scene::{NodeId, Scene},
    value::{Object, Value},
};

const MAX_TRACKS: usize = 20_000;

pub(super) struct Track {
    pub animation: String,
    pub node: NodeId,
    pub property: String,
    keys: Value,
}

/// All but those of `RESET`, which the editor keeps.
pub(super) fn tracks_of(scene: &Scene, library: &Library) -> Vec<Track> {
    let (mut tracks, mut looked_at) = (Vec::new(), 0);
    for id in scene.ids().filter(|&it| scene[it].object.class == "AnimationPlayer") {
        let player = &scene[id].object;
        let Some(root) =
            scene.follow(id, player.get("root_node").and_then(Value::text).unwrap_or(".."))
        else {
            continue;
        };
        // They are one dictionary, or a property each.
        let listed = player.get("libraries").into_iter().flat_map(Value::entries).map(|it| &it.1);
        let separate = player
            .properties
            .iter()
            .filter(|(key, _)| key.starts_with("libraries/"))
            .map(|it| it.1);
        for shelf in listed.chain(separate).filter_map(|it| library.resource(it).ok()) {
            for (name, animation) in shelf.get("_data").into_iter().flat_map(Value::entries) {
                let Ok(animation) = library.resource(animation) else { continue };
                looked_at += 1 + animation.properties.len() / 4;
                if looked_at > MAX_TRACKS {
                    return tracks;
                }
                if let Some(name) = name.text().filter(|&it| it != "RESET") {
                    add_tracks(name, &animation, |path| scene.follow(root, path), &mut tracks);
                }
            }
        }
    }
    tracks
}

fn add_tracks(
    name: &str,
    animation: &Object,
    find: impl Fn(&str) -> Option<NodeId>,
    tracks: &mut Vec<Track>,
) {
    for (key, path) in &animation.properties {
        let (Some(track), Some(path)) = (key.strip_suffix("/path"), path.text()) else { continue };
        let (node, property) = path.split_once(':').unwrap_or((path, "transform"));
        let keys = animation.get(&format!("{track}/keys")).cloned().unwrap_or_default();
        tracks.extend(find(node).map(|node| Track {
            animation: name.into(),
            node,
            property: property.into(),
            keys,
        }));
    }
}

impl Track {
    /// When it first turns its property on, and when it next turns that off.
    pub fn on_and_off(&self) -> Option<(f32, Option<f32>)> {
        let mut keys =
            self.keys.entry("times")?.numbers()?.iter().zip(self.keys.entry("values")?.list());
        let mut next = |state| {
            keys.find(|(_, value)| value.flag() == Some(state)).map(|(&time, _)| time.max(0.0))
        };
        Some((next(true)?, next(false)))
    }
}
