//! Finds the mesh or the bones of each cloth that a character wears, and the capsules of its body.

use std::sync::Arc;

use bevy::{
    ecs::{name::NameOrEntityItem, system::SystemParam},
    prelude::*,
};
use motes_core::{
    dynamics::cloth::{Garment, TaperedCapsule},
    effect::{BodyCollider, CharacterMesh, Cloth, ClothShape, Pin, Skinning},
};
use motes_ecs::{EffectPart, Holds, PoseHistory, Rig, Worn};

use super::{
    chain::Chain,
    drawn::Panels,
    outfit::{self, Outfit, Roles},
};
use crate::{
    rig_reader::JointRef,
    scenes::{Lookup, Missing, Scenes, Source},
    shared::Shared,
};

/// On a cloth that a character wears: the capsules that have been fitted to its skin. Put them in the cloth's `skin.body` to
/// keep and to edit them.
#[derive(Component, Debug, Clone, Default, Deref)]
pub struct FittedBody(pub Vec<BodyCollider>);

/// The settings that decide what a garment is made of.
#[derive(Clone, PartialEq)]
pub(crate) enum Cut {
    Mesh(CharacterMesh, Vec<Pin>),
    Bones(String),
}

impl Cut {
    fn of(cloth: &Cloth) -> Option<Self> {
        match &cloth.shape {
            ClothShape::Character(mesh) => Some(Self::Mesh(mesh.clone(), cloth.pins.clone())),
            ClothShape::Bones(chain) => Some(Self::Bones(chain.root.clone())),
            _ => None,
        }
    }
}

/// What has been found for a cloth.
#[derive(Component, Default)]
pub(crate) struct Dressing {
    cut: Option<Cut>,
    /// The settings of the body, and whether one is fitted.
    body: (Vec<BodyCollider>, bool),
    lookup: Lookup,
    garment: Option<Arc<Garment>>,
    fitted: Vec<(Entity, TaperedCapsule)>,
    error: Option<Missing>,
}

#[derive(SystemParam)]
pub(crate) struct Dresser<'w, 's> {
    scenes: Scenes<'w, 's>,
    chains: Query<'w, 's, &'static Chain>,
    outfits: Local<'s, Shared<(Cut, Roles), Outfit>>,
    bodies: Local<'s, Shared<(), Vec<(JointRef, TaperedCapsule)>>>,
    holds: ResMut<'w, Holds>,
    commands: Commands<'w, 's>,
}

type Found = (Worn, Rig, Panels, Chain, FittedBody);

pub(crate) fn dress(
    new: Query<(NameOrEntity, &Cloth, Option<&EffectPart>), (Changed<Cloth>, Without<Dressing>)>,
    mut cloths: Query<(NameOrEntity, Option<Ref<Cloth>>, &mut Dressing, Option<&EffectPart>)>,
    mut dresser: Dresser,
) {
    dresser.outfits.forget(&dresser.scenes.changes.meshes);
    dresser.bodies.forget(&dresser.scenes.changes.meshes);
    for (name, cloth, part) in new.iter().filter(|(_, cloth, _)| cloth.shape.is_worn()) {
        let mut own = Dressing::default();
        dresser.update(&name, EffectPart::root(part, name.entity), cloth, true, &mut own);
        dresser.commands.entity(name.entity).try_insert(own);
    }
    for (name, cloth, mut own, part) in &mut cloths {
        match cloth.filter(|it| it.shape.is_worn()) {
            Some(cloth) => dresser.update(
                &name,
                EffectPart::root(part, name.entity),
                &cloth,
                cloth.is_changed(),
                &mut own,
            ),
            None => _ = dresser.commands.entity(name.entity).try_remove::<(Dressing, Found)>(),
        }
    }
}

impl Dresser<'_, '_> {
    fn update(
        &mut self,
        name: &NameOrEntityItem,
        effect: Entity,
        cloth: &Cloth,
        is_edited: bool,
        own: &mut Dressing,
    ) {
        let Skinning { body, fit_body, .. } = &cloth.skin;
        let is_recut = is_edited && own.cut != Cut::of(cloth);
        let is_changed = is_recut || (is_edited && (body, fit_body) != (&own.body.0, &own.body.1));
        let Some(scene) = self.scenes.begin(effect, &mut own.lookup, is_changed) else { return };
        if is_recut {
            (own.cut, own.garment) = (Cut::of(cloth), None);
        }
        own.body = (body.clone(), *fit_body);
        let worn = scene.and_then(|scene| {
            let garment = self.find_garment(name.entity, scene, own)?;
            Ok(Worn { garment, body: self.find_body(scene, own)? })
        });
        match worn {
            Ok(worn) => {
                worn.body.iter().for_each(|&(bone, _)| self.follow(bone));
                self.commands.entity(name.entity).try_insert(worn);
                own.error = None;
            }
            // What it wears stays on while more of its scene loads.
            Err(Missing::NotYet) => {
                own.lookup.retry();
                self.holds.insert(effect);
            }
            Err(Missing::Wrong(why)) => {
                self.commands.entity(name.entity).try_remove::<Found>();
                own.garment = None;
                if own.error.replace(Missing::Wrong(why.clone())) != own.error {
                    error!("cloth {name}: {why}");
                }
            }
        }
    }

    fn follow(&mut self, bone: Entity) {
        self.commands.entity(bone).try_insert_if_new(PoseHistory::default());
    }

    fn find_garment(
        &mut self,
        cloth: Entity,
        scene: Entity,
        own: &mut Dressing,
    ) -> Result<Arc<Garment>, Missing> {
        let Some(cut) = own.cut.clone() else { return Err(Missing::NotYet) };
        let (mut sources, mut roles) = (Vec::new(), Roles { drawn: 0, proxy: 0 });
        if let Cut::Mesh(settings, _) = &cut {
            sources = self.scenes.meshes_named(scene, &settings.mesh)?;
            roles.drawn = sources.len();
            if !settings.proxy.is_empty() {
                sources.extend(self.scenes.meshes_named(scene, &settings.proxy)?);
                roles.proxy = sources.len() - roles.drawn;
            }
        }
        let is_body =
            |it: &Source| self.scenes.joints(it.entity).is_some() && !sources.contains(it);
        let body: Vec<_> = self.scenes.all_meshes(scene).filter(is_body).collect();
        sources.extend(body);
        let is_whole =
            self.chains.get(cloth).ok().is_none_or(|chain| chain.is_in(&self.scenes, scene));
        if own.lookup.keep(sources, &self.scenes.changes) || !is_whole {
            own.garment = None;
        }
        if let Some(garment) = &own.garment {
            return Ok(garment.clone());
        }

        let (scenes, sources) = (&self.scenes, &own.lookup.sources);
        let meshes = sources.iter().map(|it| it.mesh).collect();
        let (garment, joints, fitted) = match &cut {
            Cut::Mesh(settings, pins) => {
                let tailor = || Outfit::tailor(scenes, scene, sources, roles, settings, pins);
                let outfit = self.outfits.get_or_make(meshes, (cut.clone(), roles), tailor)?;
                let panels = Panels::new(
                    outfit.clone(),
                    &sources[..roles.drawn + roles.proxy],
                    settings.painted,
                );
                self.commands.entity(cloth).try_remove::<Chain>().try_insert(panels);
                (
                    outfit.garment.clone(),
                    outfit.joints.iter().map(|it| it.find(sources, scenes)).collect(),
                    outfit.body.clone(),
                )
            }
            Cut::Bones(root) => {
                let body = self
                    .bodies
                    .get_or_make(meshes, (), || Ok(outfit::fit(scenes, sources, 0)?.capsules))?;
                let (chain, garment) = Chain::new(
                    scenes,
                    scene,
                    root,
                    &outfit::all_joints(scenes, sources)?,
                    body.clone(),
                )?;
                let mut fitted = outfit::clear_of(&garment, &body);
                fitted.retain(|(joint, _)| !chain.has(joint.find(sources, scenes).entity));
                let joints = chain.joints();
                self.commands.entity(cloth).try_remove::<(Panels, Chain)>().try_insert(chain);
                (Arc::new(garment), joints, fitted)
            }
        };
        own.fitted = fitted
            .iter()
            .map(|(joint, capsule)| (joint.find(sources, scenes).entity, *capsule))
            .collect();
        let describe =
            |&(bone, TaperedCapsule { ends, radii }): &(Entity, TaperedCapsule)| BodyCollider {
                bone: scenes.name(bone).into(),
                from: ends[0].into(),
                to: ends[1].into(),
                from_radius: radii[0],
                to_radius: radii[1],
            };
        let described = FittedBody(own.fitted.iter().map(describe).collect());
        let rig = Rig { joints, morph_weights: Vec::new() };
        rig.joints.iter().for_each(|joint| self.follow(joint.entity));
        self.commands.entity(cloth).try_insert((rig, described));
        Ok(own.garment.insert(garment).clone())
    }

    fn find_body(
        &self,
        scene: Entity,
        own: &Dressing,
    ) -> Result<Vec<(Entity, TaperedCapsule)>, Missing> {
        let (listed, is_fitted) = &own.body;
        if listed.is_empty() && *is_fitted {
            return Ok(own.fitted.clone());
        }
        let find = |it: &BodyCollider| {
            let capsule = TaperedCapsule {
                ends: [it.from.into(), it.to.into()],
                radii: [it.from_radius, it.to_radius],
            };
            Ok((self.scenes.bone_named(scene, &it.bone)?, capsule))
        };
        listed.iter().map(find).collect()
    }
}
