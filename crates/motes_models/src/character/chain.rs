//! Chains of bones: reads the pose that animation gives them, and writes back how they swing.

use std::sync::Arc;

use bevy::{math::Affine3A, prelude::*};
use motes_core::dynamics::cloth::{Garment, TaperedCapsule};
use motes_ecs::{ClothState, Joint, Placer, PoseHistory, Rig};

use crate::{
    rig_reader::JointRef,
    scenes::{Missing, Scenes},
};

const MAX_BONES: usize = 1024;

/// On a cloth whose shape is `Bones`. It has a particle at each bone's joint, in their order, and then one beyond each last bone.
#[derive(Component)]
pub(crate) struct Chain {
    /// The parent of its first bone.
    base: Entity,
    /// Each comes after its parent.
    bones: Vec<Bone>,
    /// The index of the bone that each of the particles beyond them belongs to.
    tips: Vec<usize>,
    /// This keeps the body's fit for the next instance.
    _body: Arc<Vec<(JointRef, TaperedCapsule)>>,
}

struct Bone {
    entity: Entity,
    parent: Option<usize>,
    /// The map from the rest pose to its frame.
    inverse_bind: Affine3A,
    aim: Aim,
    /// What the game or its animation has given it.
    animated: Transform,
    /// The turn that the chain has added to that, and the rotation which it left.
    swing: Quat,
    written: Quat,
    /// Working memory for the map from its frame to the base's, or to the world.
    map: Affine3A,
}

/// The particle that a bone points at.
#[derive(Clone, Copy)]
enum Aim {
    /// It has several children, and keeps its animated rotation.
    None,
    Child(usize),
    /// With that particle's place in its frame.
    Tip(usize, Vec3),
}

impl Chain {
    /// `skeleton` has the character's joints. If `root` is one, only those are bones.
    pub(super) fn new(
        scenes: &Scenes,
        scene: Entity,
        root: &str,
        skeleton: &[(Entity, Affine3A)],
        body: Arc<Vec<(JointRef, TaperedCapsule)>>,
    ) -> Result<(Self, Garment), Missing> {
        let wrong = |why: &str| Missing::Wrong(format!("`{root}` cannot swing: {why}"));
        let first = scenes.bone_named(scene, root)?;
        let base = scenes.parent(first).ok_or_else(|| wrong("it has no parent to hang from"))?;
        let is_joint = |entity: Entity| skeleton.iter().any(|it| it.0 == entity);
        let is_bone = |&entity: &Entity| {
            if is_joint(first) {
                is_joint(entity)
            } else {
                scenes.handle(entity).is_none() && scenes.local(entity).translation != Vec3::ZERO
            }
        };

        let (mut bones, mut pending) = (Vec::<Bone>::new(), vec![(first, None)]);
        while let Some((entity, parent)) = pending.pop() {
            pending.extend(
                scenes.children(entity).filter(is_bone).map(|child| (child, Some(bones.len()))),
            );
            let (animated, inverse_bind) =
                (scenes.local(entity), scenes.rest_of(entity, scene, skeleton).inverse());
            let (swing, written, map) = (Quat::IDENTITY, animated.rotation, Affine3A::IDENTITY);
            bones.push(Bone {
                entity,
                parent,
                inverse_bind,
                aim: Aim::None,
                animated,
                swing,
                written,
                map,
            });
        }
        if bones.len() > MAX_BONES || !bones.iter().all(|it| it.inverse_bind.is_finite()) {
            return Err(wrong(&format!(
                "it has over {MAX_BONES} bones, or one that is scaled to nothing"
            )));
        }

        let rest = |bone: &Bone, local: Vec3| bone.inverse_bind.inverse().transform_point3(local);
        let mut points: Vec<_> =
            bones.iter().map(|it| (rest(it, Vec3::ZERO), it.parent.map(|it| it as u32))).collect();
        let mut tips = Vec::new();
        for index in 0..bones.len() {
            let mut children = (0..bones.len()).filter(|&it| bones[it].parent == Some(index));
            bones[index].aim = match (children.next(), children.next()) {
                (Some(child), None) => Aim::Child(child),
                (Some(_), Some(_)) => Aim::None,
                // A last bone is taken to be as long as its parent, and to run along the same axis of its own frame.
                (None, _) => {
                    let offset = bones[index].animated.translation;
                    points.push((rest(&bones[index], offset), Some(index as u32)));
                    tips.push(index);
                    Aim::Tip(points.len() - 1, offset)
                }
            };
        }
        if points.iter().all(|it| it.0 == points[0].0) {
            return Err(wrong("its bones have no length"));
        }
        Ok((Self { base, bones, tips, _body: body }, Garment::of_chain(&points)))
    }

    pub(super) fn has(&self, bone: Entity) -> bool {
        self.bones.iter().any(|it| it.entity == bone)
    }

    /// Whether it is all still there.
    pub(super) fn is_in(&self, scenes: &Scenes, scene: Entity) -> bool {
        self.bones.iter().all(|bone| scenes.lineage(bone.entity).any(|it| it == scene))
    }

    /// One for each particle. Each is the base, with the animated pose below that in its inverse bind pose.
    pub(super) fn joints(&self) -> Vec<Joint> {
        vec![
            Joint { entity: self.base, inverse_bind: Affine3A::IDENTITY };
            self.bones.len() + self.tips.len()
        ]
    }
}

/// Notes each bone's animated pose, and gives it the last frame's swing, for the effects that follow it.
pub(crate) fn read_animation(
    mut chains: Query<(&mut Chain, &mut Rig)>,
    mut transforms: Query<&mut Transform>,
) {
    for (mut chain, mut rig) in &mut chains {
        let Chain { bones, tips, .. } = &mut *chain;
        for index in 0..bones.len() {
            let outer = bones[index].parent.map_or(Affine3A::IDENTITY, |it| bones[it].map);
            let bone = &mut bones[index];
            if let Ok(mut own) = transforms.get_mut(bone.entity) {
                // A bone that no clip moves still has what was written to it.
                let rotation = if own.rotation == bone.written {
                    bone.animated.rotation
                } else {
                    own.rotation
                };
                bone.animated = own.with_rotation(rotation);
                bone.written = bone.swing * rotation;
                own.set_if_neq(bone.animated.with_rotation(bone.written));
            }
            bone.map = outer * bone.animated.compute_affine();
        }
        for (joint, bone) in
            rig.joints.iter_mut().zip(bones.iter().chain(tips.iter().map(|&it| &bones[it])))
        {
            joint.inverse_bind = bone.map * bone.inverse_bind;
        }
    }
}

/// Turns each bone, from the first down, so that it points at its particle.
pub(crate) fn write_back(
    mut chains: Query<(&mut Chain, &ClothState)>,
    histories: Query<&PoseHistory>,
    mut placer: Placer,
) {
    for (mut chain, cloth) in &mut chains {
        let Ok(base) = histories.get(chain.base).map(|it| it.now.to_world()) else { continue };
        for index in 0..chain.bones.len() {
            let outer = chain.bones[index].parent.map_or(base, |it| chain.bones[it].map);
            let aim = match chain.bones[index].aim {
                Aim::None => None,
                Aim::Child(child) => Some((child, chain.bones[child].animated.translation)),
                Aim::Tip(particle, offset) => Some((particle, offset)),
            };
            let bone = &mut chain.bones[index];
            let turn = |(particle, offset): (usize, Vec3)| {
                let wanted = outer.inverse().transform_point3(*cloth.drawn.get(particle)?)
                    - bone.animated.translation;
                let own = bone.animated.rotation * (bone.animated.scale * offset);
                Some(Quat::from_rotation_arc(own.try_normalize()?, wanted.try_normalize()?))
            };
            bone.swing = aim.and_then(turn).unwrap_or(Quat::IDENTITY);
            bone.written = bone.swing * bone.animated.rotation;
            bone.map = outer * bone.animated.with_rotation(bone.written).compute_affine();
            placer.place(bone.entity, |own, _| own.rotation = bone.written);
        }
    }
}

/// Gives the bones their own rotations again.
pub(crate) fn let_go(
    removed: On<Remove, Chain>,
    chains: Query<&Chain>,
    mut transforms: Query<&mut Transform>,
) {
    for bone in chains.get(removed.entity).iter().flat_map(|chain| &chain.bones) {
        if let Some(mut own) =
            transforms.get_mut(bone.entity).ok().filter(|it| it.rotation == bone.written)
        {
            own.rotation = bone.animated.rotation;
        }
    }
}
