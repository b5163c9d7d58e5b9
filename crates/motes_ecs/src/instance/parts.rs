//! Makes an instance's child entities match its effect. Parts are matched by kind and name.

use bevy::{
    ecs::{archetype::Archetype, component::Components, system::SystemParam},
    prelude::*,
};
use motes_core::effect::*;

use super::{EffectPart, EffectParts, OwnEffectOnly, PartIndex, Place};
use crate::{
    EffectAsset, SubEmitter,
    track::{self, Animated},
};

#[derive(Clone, Copy)]
struct Site<'a> {
    effect: Entity,
    asset: &'a EffectAsset,
    new: &'a Effect,
}

/// A kind of part that an effect lists.
trait Part {
    /// The component that marks an entity as a part of this kind.
    type Kind: Component;

    fn placement(&self) -> &Placement;

    /// Writes the components that differ from `old`'s, so what a game changed in the others stays.
    fn write(&self, old: Option<&Self>, site: Site, entity: &mut EntityCommands);
}

#[derive(SystemParam)]
pub(crate) struct Spawner<'w, 's> {
    commands: Commands<'w, 's>,
    parts: Query<'w, 's, (&'static Name, &'static Archetype), With<EffectPart>>,
    components: &'w Components,
}

impl Spawner<'_, '_> {
    /// Takes the parts of `effect` from what `old` describes to what `new` does, and returns how
    /// many it kept.
    pub fn apply(
        &mut self,
        effect: Entity,
        asset: &EffectAsset,
        old: Option<&Effect>,
        new: &Effect,
        parts: Option<&EffectParts>,
    ) -> usize {
        let (site, nothing) = (Site { effect, asset, new }, Effect::default());
        let old = old.unwrap_or(&nothing);
        let mut stale: Vec<Entity> = parts.iter().flat_map(|parts| parts.iter()).collect();
        let before = stale.len();
        self.update(site, &old.emitters, &new.emitters, &mut stale);
        self.update(site, &old.cloths, &new.cloths, &mut stale);
        self.update(site, &old.structures, &new.structures, &mut stale);
        self.update(site, &old.colliders, &new.colliders, &mut stale);
        self.update(site, &old.force_fields, &new.force_fields, &mut stale);
        for &part in &stale {
            self.commands.entity(part).try_despawn();
        }
        before - stale.len()
    }

    /// Updates or spawns each of `new`, and takes the entities that it keeps out of `stale`.
    fn update<P: Part>(&mut self, site: Site, old: &[P], new: &[P], stale: &mut Vec<Entity>) {
        let kind = self.components.component_id::<P::Kind>();
        for (nth, part) in new.iter().enumerate() {
            let kept = stale.iter().position(|&entity| {
                self.parts.get(entity).is_ok_and(|(name, archetype)| {
                    name.as_str() == part.placement().name
                        && kind.is_some_and(|id| archetype.contains(id))
                })
            });
            let old =
                kept.and(old.iter().find(|old| old.placement().name == part.placement().name));
            let mut entity = match kept {
                Some(index) => self.commands.entity(stale.swap_remove(index)),
                None => self.commands.spawn((
                    Name::new(part.placement().name.to_owned()),
                    EffectPart(site.effect),
                    ChildOf(site.effect),
                )),
            };
            place(part.placement(), old.map(P::placement), &mut entity);
            part.write(old, site, entity.try_insert(PartIndex(nth)));
        }
    }
}

fn write_changed<P, C: Component + PartialEq>(
    entity: &mut EntityCommands,
    (old, new): (Option<&P>, &P),
    component: impl Fn(&P) -> C,
) {
    let new = component(new);
    if old.map(component).as_ref() != Some(&new) {
        entity.try_insert(new);
    }
}

fn place(new: &Placement, old: Option<&Placement>, entity: &mut EntityCommands) {
    write_changed(entity, (old, new), |placement| placement.layers);
    if old.is_some_and(|old| {
        (old.position, old.tilt, &old.motion) == (new.position, new.tilt, &new.motion)
    }) {
        return;
    }
    let Vec3 { x, y, z } = new.tilt.map(f32::to_radians);
    let rest = Transform::from_translation(new.position).with_rotation(Quat::from_euler(
        EulerRot::XYZEx,
        x,
        y,
        z,
    ));
    entity.try_insert((rest, Place(track::pose(rest))));
    match new.motion.is_empty() {
        true => entity.try_remove::<Animated>(),
        false => {
            entity.try_insert(Animated { rest: track::pose(rest), motions: new.motion.clone() })
        }
    };
}

fn write_look(new: &Look, old: Option<&Look>, asset: &EffectAsset, entity: &mut EntityCommands) {
    if old == Some(new) {
        return;
    }
    entity.try_remove::<(Billboard, Solid, Ribbon)>();
    match new.clone() {
        Look::Billboard(billboard) => _ = entity.try_insert(billboard),
        Look::Ribbon(ribbon) => _ = entity.try_insert(ribbon),
        Look::Solid(mut solid) => {
            if let SolidShape::Model(path) = &mut solid.shape {
                *path = asset.resolve(path);
            }
            entity.try_insert(solid);
        }
        _ => {}
    }
}

fn write_reach(reach: Reach, entity: &mut EntityCommands) {
    match reach {
        Reach::Effect => entity.try_insert(OwnEffectOnly),
        _ => entity.try_remove::<OwnEffectOnly>(),
    };
}

/// Implements [`Part`] for a struct whose `$field` is its `$kind` component. The closure writes
/// its other components.
macro_rules! part {
    ($part:ty, $field:ident: $kind:ty, $rest:expr) => {
        impl Part for $part {
            type Kind = $kind;

            fn placement(&self) -> &Placement {
                &self.placement
            }

            fn write(&self, old: Option<&Self>, site: Site, entity: &mut EntityCommands) {
                write_changed(entity, (old, self), |part| part.$field.clone());
                let rest: fn(&Self, Option<&Self>, Site, &mut EntityCommands) = $rest;
                rest(self, old, site, entity);
            }
        }
    };
}

part!(EffectEmitter, emitter: Emitter, |new, old, site, entity| {
    write_look(&new.look, old.map(|old| &old.look), site.asset, entity);
    match new.parent.clone() {
        Parent::None => entity.try_remove::<SubEmitter>(),
        rule => entity.try_insert(SubEmitter::new(rule, site.new.generation_of(new))),
    };
    match new.lights {
        _ if old.is_some_and(|old| old.lights == new.lights) => entity,
        Lights::Point(lights) => entity.try_insert(lights),
        _ => entity.try_remove::<ParticleLights>(),
    };
});

part!(EffectStructure, structure: Structure, |new, old, site, entity| {
    write_look(&new.look, old.map(|old| &old.look), site.asset, entity);
});

part!(EffectCloth, cloth: Cloth, |new, old, _, entity| {
    // A rope has no surface, so that look draws it as a line of its thickness.
    let look = |part: &EffectCloth| match (&part.look, &part.cloth.shape) {
        (ClothLook::Surface(_), ClothShape::Line(_)) => {
            ClothLook::Springs(SpringLook { width: part.cloth.thickness, ..default() })
        }
        (look, _) => look.clone(),
    };
    if old.map(look) != Some(look(new)) {
        entity.try_remove::<(ClothSurface, Billboard, SpringLook)>();
        match look(new) {
            ClothLook::Surface(surface) => entity.try_insert(surface),
            ClothLook::Dots(billboard) => entity.try_insert(billboard),
            ClothLook::Springs(lines) => entity.try_insert(lines),
            _ => entity,
        };
    }
});

part!(EffectForceField, field: ForceField, |new, _, _, entity| write_reach(new.reach, entity));

part!(EffectCollider, collider: ParticleCollider, |new, _, _, entity| write_reach(new.reach, entity));
