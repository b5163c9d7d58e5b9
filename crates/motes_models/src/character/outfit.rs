//! Makes a garment of a character's mesh, and fits capsules to its body.

use std::sync::Arc;

use bevy::{math::Affine3A, prelude::*};
use bevy_mesh::Mesh;
use motes_core::{
    dynamics::cloth::{Drape, DrapedVertex, Garment, Pattern, TaperedCapsule, fit_body},
    effect::{CharacterMesh, Pin},
    skinning::RiggedMesh,
};

use crate::{
    read,
    rig_reader::{JointRef, RigReader},
    scenes::{Missing, Scenes, Source},
};

/// The meshes of a character, in the order of its sources: those that a cloth draws, its proxy's, and the skinned body's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Roles {
    pub drawn: usize,
    pub proxy: usize,
}

/// What the instances of a character's cloth share.
pub(crate) struct Outfit {
    pub garment: Arc<Garment>,
    pub joints: Vec<JointRef>,
    /// Each is in its bone's frame.
    pub body: Vec<(JointRef, TaperedCapsule)>,
    /// For each mesh that is drawn.
    pub panels: Vec<Panel>,
}

/// A mesh that a cloth draws. Its copy is rigid on one joint, and the cloth moves its vertices in that joint's rest pose.
pub(crate) struct Panel {
    pub drape: Drape,
    /// That joint's index among the outfit's.
    pub joint: usize,
    /// Its index in the mesh's skin, if that has one.
    pub in_skin: Option<u16>,
    /// The map from the rest pose to the mesh's own vertices.
    pub to_mesh: Affine3A,
}

/// The joints of all of a character's skins.
pub(super) fn all_joints(
    scenes: &Scenes,
    sources: &[Source],
) -> Result<Vec<(Entity, Affine3A)>, Missing> {
    let each = sources.iter().map(|it| scenes.skin(it.entity).map(Option::unwrap_or_default));
    Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
}

/// A character's skin in the rest pose, and the capsules that are fitted to it.
pub(super) struct Body {
    mesh: RiggedMesh,
    pub capsules: Vec<(JointRef, TaperedCapsule)>,
}

/// That of the sources from the index `first` on. A mesh that cannot be read is left out.
pub(super) fn fit(scenes: &Scenes, sources: &[Source], first: usize) -> Result<Body, Missing> {
    let mut reader = RigReader::new(scenes, sources);
    for index in first..sources.len() {
        if reader.add(index, Affine3A::IDENTITY) == Err(Missing::NotYet) {
            return Err(Missing::NotYet);
        }
    }
    let fitted = fit_body(&reader.mesh).into_iter();
    let capsules =
        fitted.map(|(joint, capsule)| (reader.joints[usize::from(joint)], capsule)).collect();
    Ok(Body { mesh: reader.mesh, capsules })
}

/// Those capsules, clear of a garment and in their bones' frames.
pub(super) fn clear_of(
    garment: &Garment,
    body: &[(JointRef, TaperedCapsule)],
) -> Vec<(JointRef, TaperedCapsule)> {
    body.iter()
        .filter_map(|&(joint, capsule)| {
            Some((joint, garment.clear_of(capsule)?.transformed(&joint.inverse_bind)))
        })
        .collect()
}

impl Outfit {
    pub(super) fn tailor(
        scenes: &Scenes,
        scene: Entity,
        sources: &[Source],
        roles: Roles,
        settings: &CharacterMesh,
        pins: &[Pin],
    ) -> Result<Self, Missing> {
        let (skeleton, body) =
            (all_joints(scenes, sources)?, fit(scenes, sources, roles.drawn + roles.proxy)?);
        let rest_of = |index: usize| match scenes.joints(sources[index].entity) {
            Some(_) => Affine3A::IDENTITY,
            None => scenes.rest_of(sources[index].entity, scene, &skeleton),
        };
        let mut reader = RigReader::new(scenes, sources);
        for index in
            if roles.proxy > 0 { roles.drawn..roles.drawn + roles.proxy } else { 0..roles.drawn }
        {
            reader.add(index, rest_of(index))?;
        }
        let capsules: Vec<_> = body.capsules.iter().map(|it| it.1).collect();
        let garment =
            Pattern { mesh: &reader.mesh, settings, pins, body: &capsules, skin: &body.mesh }
                .tailor()
                .map_err(|why| {
                    let name = if roles.proxy > 0 { &settings.proxy } else { &settings.mesh };
                    Missing::Wrong(format!("`{name}` cannot be cloth: {why}"))
                })?;

        let carrier = reader.joints[garment.carrier()].find(sources, scenes).entity;
        let mut panels = Vec::new();
        for (index, &source) in sources.iter().enumerate().take(roles.drawn) {
            let (rest, skin) =
                (rest_of(index), scenes.skin(source.entity)?.filter(|it| !it.is_empty()));
            let in_skin =
                skin.as_ref().map(|all| all.iter().position(|it| it.0 == carrier).unwrap_or(0));
            let inverse_bind = skin.zip(in_skin).map_or(rest.inverse(), |(all, nth)| all[nth].1);
            panels.push(Panel {
                drape: Drape::new(
                    &garment,
                    vertices_of(scenes.mesh(source)?).map(|it| it.transformed(&rest)),
                ),
                joint: reader.joint(index, in_skin, inverse_bind).into(),
                in_skin: in_skin.map(|it| it as u16),
                to_mesh: rest.inverse(),
            });
        }
        Ok(Self {
            body: clear_of(&garment, &body.capsules),
            garment: garment.into(),
            joints: reader.joints,
            panels,
        })
    }
}

fn vertices_of(mesh: &Mesh) -> impl Iterator<Item = DrapedVertex> {
    let (normals, tangents) = (
        read::vectors(mesh, Mesh::ATTRIBUTE_NORMAL),
        read::quadruples(mesh, Mesh::ATTRIBUTE_TANGENT),
    );
    read::vectors(mesh, Mesh::ATTRIBUTE_POSITION).into_iter().enumerate().map(
        move |(nth, position)| DrapedVertex {
            position,
            normal: normals.get(nth).copied().unwrap_or_default(),
            tangent: tangents.get(nth).map_or(Vec3::ZERO, |it| Vec3::from_slice(it)),
        },
    )
}
