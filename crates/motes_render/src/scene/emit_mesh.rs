//! Gives emitters the mesh assets that they emit from.

use bevy::{
    asset::AssetPath,
    ecs::{
        entity::EntityHashMap, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};
use motes_core::effect::{Emitter, Shape};
use motes_ecs::{EffectInstance, EffectPart, EmitterState, Holds, LastError, PoolStep};

use super::{
    changed_assets::ChangedAssets,
    shape_mesh::{self, ShapeMesh},
};

/// An emitter that has played for so many seconds without its mesh gets a warning.
const WARN_AFTER: f64 = 2.0;

/// The mesh that an emitter emits from.
#[derive(Default)]
pub(crate) struct EmissionMesh {
    /// The path that it was loaded from. It is empty if the game gave the mesh.
    path: String,
    handle: Option<Handle<Mesh>>,
    /// Whether the emitter has this version of it.
    is_applied: bool,
    error: LastError,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct MeshEmitter {
    name: NameOrEntity,
    settings: &'static Emitter,
    state: &'static mut EmitterState,
    step: &'static PoolStep,
    part: Option<&'static EffectPart>,
}

/// The places that an emitter's mesh can come from.
#[derive(SystemParam)]
pub(crate) struct MeshSources<'w, 's> {
    given: Query<'w, 's, &'static ShapeMesh, Allow<Disabled>>,
    instances: Query<'w, 's, &'static EffectInstance, Allow<Disabled>>,
    meshes: Res<'w, Assets<Mesh>>,
    server: Option<Res<'w, AssetServer>>,
}

impl MeshSources<'_, '_> {
    /// Starts to load a mesh that an effect's file names.
    fn load(&self, path: &str, effect: Entity) -> Option<Handle<Mesh>> {
        let path = self.instances.get(effect).map_or(path.to_owned(), |it| it.resolve(path));
        let parsed = AssetPath::try_parse(&path)
            .inspect_err(|why| error!("\"{path}\" is not the path of a mesh: {why}"));
        Some(self.server.as_ref()?.load(parsed.ok()?.into_owned()))
    }

    fn is_loading(&self, mesh: &Handle<Mesh>) -> bool {
        self.server.as_ref().is_some_and(|server| server.load_state(mesh).is_loading())
    }
}

/// An emitter's own `ShapeMesh` comes first. If its shape is `Model`, its effect's comes next, and
/// then the path. An effect is held at its start while such a mesh loads.
pub(crate) fn apply(
    mut emitters: Query<MeshEmitter, Allow<Disabled>>,
    sources: MeshSources,
    mut changes: ChangedAssets<Mesh>,
    mut holds: ResMut<Holds>,
    mut in_use: Local<EntityHashMap<EmissionMesh>>,
) {
    let changed = changes.read();
    in_use.retain(|&entity, _| emitters.contains(entity));
    for MeshEmitterItem { name, settings, mut state, step, part } in &mut emitters {
        let (entity, effect) = (name.entity, EffectPart::root(part, name.entity));
        let own = sources.given.get(entity).ok();
        let (given, path) = match &settings.shape {
            _ if own.is_some() => (own, ""),
            Shape::Model(path) => match sources.given.get(effect) {
                Ok(given) => (Some(given), ""),
                Err(_) => (None, path.as_str()),
            },
            _ => {
                if in_use.remove(&entity).is_some() {
                    _ = state.give_mesh(None);
                }
                continue;
            }
        };

        let mesh = in_use.entry(entity).or_default();
        let handle = match given {
            Some(given) => Some(given.0.clone()),
            None if path.is_empty() => {
                if step.time() > WARN_AFTER {
                    warn_once!("emitter {name} emits nothing: `Model(\"\")` needs a ShapeMesh");
                }
                None
            }
            None if path == mesh.path => mesh.handle.clone(),
            None => sources.load(path, effect),
        };
        if handle != mesh.handle || handle.as_ref().is_some_and(|it| changed.contains(&it.id())) {
            mesh.is_applied = false;
        }
        path.clone_into(&mut mesh.path);
        mesh.handle = handle;

        let Some(handle) = mesh.handle.as_ref().filter(|_| !mesh.is_applied) else { continue };
        if let Some(asset) = sources.meshes.get(handle) {
            let result = state.give_mesh(Some(shape_mesh::triangles(asset)));
            mesh.error.report(result.err(), format_args!("mesh of emitter {name}"));
            mesh.is_applied = true;
        } else if sources.is_loading(handle) {
            holds.insert(effect);
        }
    }
}
