//! Gives emitters the moving surfaces of the characters that they are children of.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};
use motes_core::{
    effect::{Emitter, Shape, shape::Character},
    emission::SkinnedSurface,
    skinning::mean_scale,
};
use motes_ecs::{EffectPart, EmitterState, Holds, PoseHistory, Rig};

use crate::{
    paint::{Paint, Paints},
    rig_reader::{JointRef, RigReader},
    scenes::{Lookup, Missing, Scenes, Source},
    shared::Shared,
};

/// What the instances of a model share.
pub(crate) struct Surface {
    skinned: Arc<SkinnedSurface>,
    joints: Vec<JointRef>,
    /// How many morph targets each source has.
    morph_counts: Vec<usize>,
}

/// On an emitter whose shape is `Character`.
#[derive(Component, Default)]
pub(crate) struct EmitsFrom {
    settings: Option<Character>,
    lookup: Lookup,
    /// All of the scene's meshes, when those that are visible were chosen.
    all: Vec<Source>,
    surface: Option<Arc<Surface>>,
    error: Option<Missing>,
}

#[derive(SystemParam)]
pub(crate) struct SurfaceReader<'w, 's> {
    scenes: Scenes<'w, 's>,
    #[cfg(feature = "materials")]
    paints: Paints<'w, 's>,
    #[cfg(not(feature = "materials"))]
    paints: Paints,
    shared: Local<'s, Shared<Vec<Paint>, Surface>>,
    #[cfg(feature = "gltf")]
    morphs: Query<
        'w,
        's,
        AnyOf<(
            &'static bevy_mesh::morph::MeshMorphWeights,
            &'static bevy_mesh::morph::MorphWeights,
        )>,
    >,
}

/// An effect is held at its start while its character loads.
pub(crate) fn find_surfaces(
    new: Query<(Entity, &Emitter), (Changed<Emitter>, Without<EmitsFrom>)>,
    mut emitters: Query<(
        NameOrEntity,
        Option<(&Emitter, &mut EmitterState)>,
        &mut EmitsFrom,
        &mut Rig,
        Option<&EffectPart>,
    )>,
    (parts, mut holds): (Query<&EffectPart>, ResMut<Holds>),
    mut reader: SurfaceReader,
    mut commands: Commands,
) {
    reader.shared.forget(&reader.scenes.changes.meshes);
    reader.paints.begin_frame();
    for (entity, _) in new.iter().filter(|(_, it)| matches!(it.shape, Shape::Character(_))) {
        commands.entity(entity).try_insert((EmitsFrom::default(), Rig::default()));
        holds.insert(EffectPart::root(parts.get(entity).ok(), entity));
    }
    for (name, mut emitter, mut own, mut rig, part) in &mut emitters {
        let Some((Emitter { shape: Shape::Character(settings), .. }, state)) = &mut emitter else {
            if let Some((_, state)) = &mut emitter
                && state.surface_mut().is_some()
            {
                state.give_surface(None);
            }
            commands.entity(name.entity).try_remove::<(EmitsFrom, Rig)>();
            continue;
        };
        let (effect, is_changed) =
            (EffectPart::root(part, name.entity), own.settings.as_ref() != Some(settings));
        if let Some(scene) = reader.scenes.begin(effect, &mut own.lookup, is_changed) {
            if is_changed {
                (own.settings, own.surface, own.all) = (Some(settings.clone()), None, Vec::new());
            }
            let error = scene.and_then(|scene| reader.update(scene, settings, &mut own)).err();
            match &error {
                Some(Missing::NotYet) => {
                    own.lookup.retry();
                    holds.insert(effect);
                }
                Some(Missing::Wrong(why)) if error != own.error => {
                    error!("emitter {name} emits nothing: {why}")
                }
                _ => {}
            }
            own.surface.take_if(|_| error.is_some());
            own.error = error;
            let joints = own.surface.iter().flat_map(|it| &it.joints);
            rig.joints = joints.map(|it| it.find(&own.lookup.sources, &reader.scenes)).collect();
            for joint in &rig.joints {
                commands.entity(joint.entity).try_insert_if_new(PoseHistory::default());
            }
            state.give_surface(own.surface.as_ref().map(|it| it.skinned.clone()));
        }
        rig.morph_weights.clear();
        for (source, &count) in
            own.lookup.sources.iter().zip(own.surface.iter().flat_map(|it| &it.morph_counts))
        {
            let weights = if count > 0 { reader.morph_weights(source.entity) } else { &[] };
            rig.morph_weights.extend(
                (0..count).map(|nth| {
                    weights.get(nth).copied().filter(|it| it.is_finite()).unwrap_or(0.0)
                }),
            );
        }
    }
}

impl SurfaceReader<'_, '_> {
    fn update(
        &mut self,
        scene: Entity,
        settings: &Character,
        own: &mut EmitsFrom,
    ) -> Result<(), Missing> {
        let sources = self.choose(scene, settings, own)?;
        if !own.lookup.keep(sources, &self.scenes.changes) && own.surface.is_some() {
            return Ok(());
        }
        let sources = &own.lookup.sources;
        let paint = |it: &Source| {
            if settings.colors { self.paints.of(it.entity).map(Some) } else { Ok(None) }
        };
        let paints: Vec<_> = sources
            .iter()
            .map(paint)
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .flatten()
            .collect();
        let read = || read_surface(&self.scenes, scene, sources, &paints);
        own.surface = Some(self.shared.get_or_make(
            sources.iter().map(|it| it.mesh).collect(),
            paints.clone(),
            read,
        )?);
        Ok(())
    }

    /// A game that dissolves a character hides it too, so visibility is looked at only when the meshes are new.
    fn choose(
        &self,
        scene: Entity,
        settings: &Character,
        own: &mut EmitsFrom,
    ) -> Result<Vec<Source>, Missing> {
        if !settings.meshes.is_empty() {
            let each = settings.meshes.iter().map(|name| self.scenes.meshes_named(scene, name));
            return Ok(each.collect::<Result<Vec<_>, _>>()?.concat());
        }
        let old = std::mem::replace(&mut own.all, self.scenes.all_meshes(scene).collect());
        let is_chosen = |it: &&Source| {
            if old.contains(it) {
                own.lookup.sources.contains(it)
            } else {
                !self.scenes.is_hidden(it.entity, scene)
            }
        };
        let chosen: Vec<_> = own.all.iter().filter(is_chosen).copied().collect();
        match (chosen.is_empty(), own.all.is_empty()) {
            (_, true) => {
                Err(Missing::Wrong("its scene has no mesh; make it a child of a model".into()))
            }
            (true, _) => Ok(own.all.clone()),
            (false, _) => Ok(chosen),
        }
    }

    fn morph_weights(&self, _mesh: Entity) -> &[f32] {
        #[cfg(feature = "gltf")]
        match self.morphs.get(_mesh) {
            Ok((Some(bevy_mesh::morph::MeshMorphWeights::Value { weights }), _)) => return weights,
            Ok((Some(&bevy_mesh::morph::MeshMorphWeights::Reference(node)), _)) => {
                return self
                    .morphs
                    .get(node)
                    .ok()
                    .and_then(|it| it.1)
                    .map_or(&[], |it| it.weights());
            }
            _ => {}
        }
        &[]
    }
}

/// With no `paints`, it is white.
fn read_surface(
    scenes: &Scenes,
    scene: Entity,
    sources: &[Source],
    paints: &[Paint],
) -> Result<Surface, Missing> {
    let (mut reader, mut textures, mut morph_counts) =
        (RigReader::new(scenes, sources), Vec::new(), Vec::new());
    for (index, &source) in sources.iter().enumerate() {
        let (vertices, paint) = (reader.add(index, Affine3A::IDENTITY)?, paints.get(index));
        for vertex in &mut reader.mesh.vertices[vertices.clone()] {
            let own = Color::from(vertex.color).to_linear().to_vec4();
            vertex.color = paint.map_or(default(), |it| {
                Color::from(LinearRgba::from_vec4(own * it.color.to_vec4())).into()
            });
            vertex.uv = paint.map_or(vertex.uv, |it| it.uv_transform.transform_point2(vertex.uv));
        }
        textures.push((
            reader.mesh.faces.len() as u32,
            paint.map(|it| it.texture.clone()).unwrap_or_default(),
        ));
        morph_counts.push(add_morphs(
            &mut reader,
            scenes.mesh(source)?,
            vertices,
            morph_counts.iter().sum(),
        ));
    }
    if reader.mesh.faces.is_empty() {
        return Err(Missing::Wrong("its meshes have no triangles".into()));
    }
    let scale_of = |it: &JointRef| {
        mean_scale(&(scenes.map_to(it.find(sources, scenes).entity, scene) * it.inverse_bind))
    };
    let scales: Vec<_> = reader.joints.iter().map(scale_of).collect();
    Ok(Surface {
        skinned: SkinnedSurface::new(reader.mesh, &scales, textures).into(),
        joints: reader.joints,
        morph_counts,
    })
}

/// Adds the morph targets of the mesh that has just been read, as those from the index `first` on, and returns their number.
#[cfg(feature = "gltf")]
fn add_morphs(
    reader: &mut RigReader,
    mesh: &bevy_mesh::Mesh,
    vertices: std::ops::Range<usize>,
    first: usize,
) -> usize {
    let all = mesh.try_morph_targets().map_or(&[][..], Vec::as_slice);
    let targets = all.chunks_exact(vertices.len().max(1));
    for (nth, vertex) in vertices.enumerate() {
        let offsets =
            (first as u32..).zip(targets.clone()).map(|(target, own)| (target, own[nth].position));
        let moving = offsets.filter(|(_, offset)| *offset != Vec3::ZERO && offset.is_finite());
        reader.mesh.morphs.extend(moving.map(|(target, offset)| {
            motes_core::skinning::MorphOffset { vertex: vertex as u32, target, offset }
        }));
    }
    targets.len()
}

#[cfg(not(feature = "gltf"))]
fn add_morphs(
    _: &mut RigReader,
    _: &bevy_mesh::Mesh,
    _: std::ops::Range<usize>,
    _: usize,
) -> usize {
    0
}
