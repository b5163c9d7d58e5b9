//! Gives emitters the models that they emit from.

use bevy::{
    ecs::{
        entity::EntityHashMap, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
    prelude::*,
};
use bevy_mesh::Mesh;
use motes_core::effect::{Emitter, Shape};
use motes_ecs::{EffectInstance, EffectPart, EmitterState, Holds, LastError, PoolStep};

use crate::{
    changed_assets::ChangedAssets,
    files::{Arrival, ModelFiles, WholeModel},
    shape_mesh::ShapeMesh,
};

/// An emitter that has played for so many seconds without its mesh gets a warning.
const WARN_AFTER: f64 = 2.0;

/// What an emitter's mesh is asked for by.
#[derive(PartialEq)]
enum Request<P> {
    Given(AssetId<Mesh>),
    Path(P),
}

/// The mesh that an emitter emits from.
pub(crate) struct EmissionMesh {
    request: Request<String>,
    model: WholeModel,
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
    files: ModelFiles<'w>,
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
        let path = if let Shape::Model(path) = &settings.shape { Some(path) } else { None };
        let given =
            sources.given.get(entity).ok().or_else(|| path.and(sources.given.get(effect).ok()));
        let is_known =
            |request: Request<&str>| match (in_use.get(&entity).map(|it| &it.request), request) {
                (Some(Request::Given(old)), Request::Given(new)) => *old == new,
                (Some(Request::Path(old)), Request::Path(new)) => old == new,
                _ => false,
            };
        let new = match (given, path) {
            (Some(ShapeMesh(mesh)), _) if !is_known(Request::Given(mesh.id())) => {
                Some((Request::Given(mesh.id()), WholeModel::of(mesh)))
            }
            (None, Some(path)) if path.is_empty() => {
                if step.time() > WARN_AFTER {
                    warn_once!("emitter {name} emits nothing: `Model(\"\")` needs a ShapeMesh");
                }
                continue;
            }
            (None, Some(path)) if !is_known(Request::Path(path)) => {
                let whole =
                    sources.instances.get(effect).map_or(path.clone(), |it| it.resolve(path));
                Some((Request::Path(path.clone()), WholeModel::load(&whole, &sources.files)))
            }
            (None, None) => {
                if in_use.remove(&entity).is_some() {
                    _ = state.give_mesh(None);
                }
                continue;
            }
            _ => None,
        };
        if let Some((request, model)) = new {
            in_use.insert(entity, EmissionMesh { request, model, error: default() });
        }
        let Some(mesh) = in_use.get_mut(&entity) else { continue };
        match mesh.model.poll(&sources.files, &sources.meshes, changed) {
            Arrival::Loading => _ = holds.insert(effect),
            Arrival::New(data) => mesh.error.report(
                state.give_mesh(Some(data.into())).err(),
                format_args!("mesh of emitter {name}"),
            ),
            Arrival::Settled => {}
        }
    }
}
