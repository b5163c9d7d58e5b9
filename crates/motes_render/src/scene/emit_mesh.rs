//! Gives emitters the mesh assets that they emit from.

use bevy::{asset::AssetPath, ecs::entity::EntityHashMap, prelude::*};
use motes_core::effect::{Emitter, Shape};
use motes_ecs::{EffectInstance, EffectPart, EmitterState, Holds, LastError, PoolStep};

use super::shape_mesh::{self, ChangedAssets, ShapeMesh};

/// The seconds of playing that a game has to supply a mesh, before it is told.
const PATIENCE: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Given {
    /// The path that it was loaded from, if a file named it.
    path: String,
    mesh: Option<Handle<Mesh>>,
    applied: bool,
    error: LastError,
}

pub(crate) fn apply(
    mut emitters: Query<(
        NameOrEntity,
        &Emitter,
        &mut EmitterState,
        &PoolStep,
        Option<&EffectPart>,
    )>,
    (shapes, instances): (Query<&ShapeMesh>, Query<&EffectInstance>),
    (meshes, server): (Res<Assets<Mesh>>, Option<Res<AssetServer>>),
    (mut changes, mut holds): (ChangedAssets<Mesh>, ResMut<Holds>),
    mut all: Local<EntityHashMap<Given>>,
) {
    let changed = changes.read();
    all.retain(|&entity, _| emitters.contains(entity));
    for (name, emitter, mut state, step, part) in &mut emitters {
        let (entity, player) = (name.entity, EffectPart::player(part, name.entity));
        let path = if let Shape::Model(path) = &emitter.shape { Some(path) } else { None };
        let supplied = shapes.get(entity).ok().or_else(|| path.and(shapes.get(player).ok()));
        if path.is_none() && supplied.is_none() {
            if all.remove(&entity).is_some() {
                _ = state.give_mesh(None);
            }
            continue;
        }

        let given = all.entry(entity).or_default();
        let path = path.filter(|_| supplied.is_none()).map_or("", String::as_str);
        let mesh = match supplied {
            Some(supplied) => Some(supplied.0.clone()),
            None if path.is_empty() => {
                if step.time() > PATIENCE {
                    warn_once!("emitter {name} emits nothing: `Model(\"\")` needs a ShapeMesh");
                }
                None
            }
            None if path == given.path => given.mesh.clone(),
            None => {
                let path = instances.get(player).map_or(path.to_owned(), |it| it.resolve(path));
                let parsed = AssetPath::try_parse(&path)
                    .inspect_err(|why| error!("\"{path}\" is not the path of a mesh: {why}"));
                parsed
                    .ok()
                    .zip(server.as_ref())
                    .map(|(path, server)| server.load(path.into_owned()))
            }
        };
        given.applied &=
            mesh == given.mesh && !mesh.as_ref().is_some_and(|it| changed.contains(&it.id()));
        path.clone_into(&mut given.path);
        given.mesh = mesh;

        let Some(handle) = given.mesh.as_ref().filter(|_| !given.applied) else { continue };
        if let Some(mesh) = meshes.get(handle) {
            let result = state.give_mesh(Some(shape_mesh::triangles(mesh)));
            given.error.report(result.err(), format_args!("mesh of emitter {name}"));
            given.applied = true;
        } else if server.as_ref().is_some_and(|server| server.load_state(handle).is_loading()) {
            holds.insert(player);
        }
    }
}
