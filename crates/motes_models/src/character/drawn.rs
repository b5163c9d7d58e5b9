//! Moves the vertices of the meshes that a character's cloth draws.
//!
//! Each mesh's entity keeps its material and all else, and is given a copy of the mesh with the same attributes.

use std::sync::Arc;

use bevy::{asset::RenderAssetUsages, ecs::entity_disabling::Disabled, prelude::*};
use bevy_camera::visibility::{ViewVisibility, Visibility};
use bevy_mesh::{Mesh, Mesh3d, VertexAttributeValues};
use motes_core::dynamics::cloth::DrapedVertex;
use motes_ecs::{ClothState, PoseHistory};

use super::outfit::{Outfit, Panel};
use crate::scenes::{Driven, Source};

/// On a cloth whose shape is `Character`.
#[derive(Component)]
pub(crate) struct Panels {
    outfit: Arc<Outfit>,
    /// The meshes that it draws, and then those of its proxy.
    sources: Vec<Source>,
    /// The copy of each of the first, once that has been made.
    copies: Vec<Option<Handle<Mesh>>>,
    is_painted: bool,
}

/// On a mesh that is hidden because it is a cloth's proxy.
#[derive(Component)]
#[require(PoseHistory)]
pub(crate) struct Proxy {
    cloth: Entity,
    visibility: Visibility,
}

impl Panels {
    pub(super) fn new(outfit: Arc<Outfit>, sources: &[Source], is_painted: bool) -> Self {
        Self {
            copies: vec![None; outfit.panels.len()],
            outfit,
            sources: sources.into(),
            is_painted,
        }
    }
}

/// A mesh whose cloth has gone, is disabled or has no particles is plainly skinned again.
pub(crate) fn give_back(
    mut driven: Query<(Entity, &Driven, &mut Mesh3d), Allow<Disabled>>,
    proxies: Query<(Entity, &Proxy), Allow<Disabled>>,
    cloths: Query<(&Panels, &ClothState, Has<Disabled>), Allow<Disabled>>,
    mut commands: Commands,
) {
    for (entity, Driven { cloth, original, copy }, mut mesh) in &mut driven {
        let draws_it = |(panels, state, is_disabled): (&Panels, &ClothState, bool)| {
            !is_disabled
                && !state.drawn.is_empty()
                && panels.copies.iter().flatten().any(|it| it.id() == *copy)
        };
        if mesh.id() != *copy || !cloths.get(*cloth).is_ok_and(draws_it) {
            if mesh.id() == *copy {
                mesh.0 = original.clone();
            }
            commands.entity(entity).try_remove::<Driven>();
        }
    }
    for (entity, proxy) in &proxies {
        if !cloths
            .get(proxy.cloth)
            .is_ok_and(|(panels, ..)| panels.sources.iter().any(|it| it.entity == entity))
        {
            commands.entity(entity).try_remove::<Proxy>().try_insert(proxy.visibility);
        }
    }
}

pub(crate) fn lay(
    mut cloths: Query<(Entity, &mut Panels, &ClothState)>,
    mut entities: Query<(&mut Mesh3d, Option<&Driven>, Option<&ViewVisibility>)>,
    unhidden: Query<&Visibility, Without<Proxy>>,
    (mut meshes, mut events): (ResMut<Assets<Mesh>>, Option<ResMut<Messages<AssetEvent<Mesh>>>>),
    (mut positions, mut normals): (Local<Vec<Vec3A>>, Local<Vec<Vec3A>>),
    mut commands: Commands,
) {
    for (cloth, mut panels, state) in
        cloths.iter_mut().filter(|(.., state)| !state.drawn.is_empty())
    {
        let (Panels { outfit, sources, copies, is_painted }, joints) =
            (&mut *panels, &state.skeleton().joints);
        if state.instance.garment().is_none_or(|it| !Arc::ptr_eq(it, &outfit.garment)) {
            continue;
        }
        for source in &sources[copies.len()..] {
            if let Ok(&visibility) = unhidden.get(source.entity) {
                commands
                    .entity(source.entity)
                    .try_insert((Proxy { cloth, visibility }, Visibility::Hidden));
            }
        }
        let carrier = joints[outfit.garment.carrier()];
        positions.clear();
        for ((panel, source), copy) in outfit.panels.iter().zip(&*sources).zip(copies) {
            let Ok((mut own, driven, seen)) = entities.get_mut(source.entity) else { continue };
            let to_mesh = panel.to_mesh * joints[panel.joint].inverse() * carrier;
            let is_unseen = driven.is_some() && seen.is_some_and(|it| !it.get());
            if is_unseen || driven.is_some_and(|it| it.cloth != cloth) || !to_mesh.is_finite() {
                continue;
            }
            if driven.is_none() {
                let Some(mesh) = meshes.get(source.mesh).filter(|_| own.id() == source.mesh) else {
                    continue;
                };
                let mesh = copy_of(mesh, panel, *is_painted);
                let handle = copy.insert(meshes.add(mesh)).clone();
                let driven = Driven {
                    cloth,
                    copy: handle.id(),
                    original: std::mem::replace(&mut own.0, handle),
                };
                commands.entity(source.entity).try_insert((driven, PoseHistory::default()));
            }
            let Some(mesh) = meshes.get_mut_untracked(own.id()) else { continue };
            if positions.is_empty() {
                let to_rest = carrier.inverse();
                positions
                    .extend(state.drawn.iter().map(|&at| to_rest.transform_point3a(at.into())));
            }
            write(
                mesh,
                panel
                    .drape
                    .lay(&outfit.garment, &positions, &mut normals)
                    .map(|it| it.transformed(&to_mesh)),
            );
            if panel.in_skin.is_some() && mesh.skinned_mesh_bounds().is_some() {
                _ = mesh.generate_skinned_mesh_bounds();
            }
            // Bevy has sent this frame's asset events already, and would show the change a frame late.
            events.as_mut().map(|events| events.write(AssetEvent::Modified { id: own.id() }));
        }
    }
}

fn copy_of(original: &Mesh, panel: &Panel, is_painted: bool) -> Mesh {
    let (mut mesh, count) = (original.clone(), original.count_vertices());
    mesh.asset_usage = RenderAssetUsages::default();
    if let Some(joint) = panel.in_skin {
        mesh.insert_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[joint, 0, 0, 0]; count]),
        );
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0, 0.0, 0.0, 0.0]; count]);
    }
    if is_painted && mesh.contains_attribute(Mesh::ATTRIBUTE_COLOR) {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, vec![[1.0; 4]; count]);
    }
    mesh
}

fn write(mesh: &mut Mesh, vertices: impl Iterator<Item = DrapedVertex>) {
    let (mut positions, mut normals, mut tangents) = (&mut [][..], &mut [][..], &mut [][..]);
    for (attribute, values) in mesh.attributes_mut() {
        if let VertexAttributeValues::Float32x3(all) = values {
            if attribute.id == Mesh::ATTRIBUTE_POSITION.id {
                positions = all;
            } else if attribute.id == Mesh::ATTRIBUTE_NORMAL.id {
                normals = all;
            }
        } else if let VertexAttributeValues::Float32x4(all) = values
            && attribute.id == Mesh::ATTRIBUTE_TANGENT.id
        {
            tangents = all;
        }
    }
    for (nth, (position, vertex)) in positions.iter_mut().zip(vertices).enumerate() {
        *position = vertex.position.into();
        if let Some(normal) = normals.get_mut(nth) {
            *normal = vertex.normal.normalize_or(Vec3::Y).into();
        }
        if let Some(tangent) = tangents.get_mut(nth) {
            *tangent = vertex.tangent.normalize_or(Vec3::X).extend(tangent[3]).into();
        }
    }
}
