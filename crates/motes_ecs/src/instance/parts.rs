//! Makes an instance's child entities match its effect. Parts are matched by kind and name.

use bevy::{
    ecs::{archetype::Archetype, component::Components, system::SystemParam},
    prelude::*,
};
use motes_core::effect::{
    Billboard, Effect, EffectEmitter, EffectForceField, Emitter, ForceField, Look, Reach, Solid,
    SolidShape,
};

use super::{EffectPart, EffectParts, PartIndex};
use crate::{EffectAsset, field::OwnEffectOnly};

#[derive(Clone, Copy)]
struct Site<'a> {
    effect: Entity,
    asset: &'a EffectAsset,
}

/// A kind of part that an effect lists.
trait Part {
    /// The component that marks an entity as a part of this kind.
    type Kind: Component;

    fn name(&self) -> &str;

    /// Writes the components that differ from `old`'s, so what a game changed in the others stays.
    fn write(&self, old: Option<&Self>, asset: &EffectAsset, entity: &mut EntityCommands);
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
        let (site, nothing) = (Site { effect, asset }, Effect::default());
        let old = old.unwrap_or(&nothing);
        let mut stale: Vec<Entity> = parts.iter().flat_map(|parts| parts.iter()).collect();
        let before = stale.len();
        self.update(site, &old.emitters, &new.emitters, &mut stale);
        self.update(site, &old.force_fields, &new.force_fields, &mut stale);
        for &part in &stale {
            self.commands.entity(part).try_despawn();
        }
        before - stale.len()
    }

    /// Updates or spawns each of `new`, and takes the entities that it keeps out of `stale`.
    fn update<P: Part>(&mut self, site: Site, old: &[P], new: &[P], stale: &mut Vec<Entity>) {
        let kind = self.components.component_id::<P::Kind>();
        for (place, part) in new.iter().enumerate() {
            let kept = stale.iter().position(|&entity| {
                self.parts.get(entity).is_ok_and(|(name, archetype)| {
                    name.as_str() == part.name() && kind.is_some_and(|id| archetype.contains(id))
                })
            });
            let old = kept.and(old.iter().find(|old| old.name() == part.name()));
            let mut entity = match kept {
                Some(index) => self.commands.entity(stale.swap_remove(index)),
                None => self.commands.spawn((
                    Name::new(part.name().to_owned()),
                    EffectPart(site.effect),
                    ChildOf(site.effect),
                )),
            };
            part.write(old, site.asset, entity.try_insert(PartIndex(place)));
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

fn placed(position: Vec3, tilt: Vec3) -> Transform {
    let Vec3 { x, y, z } = tilt.map(f32::to_radians);
    Transform::from_translation(position).with_rotation(Quat::from_euler(EulerRot::XYZEx, x, y, z))
}

impl Part for EffectEmitter {
    type Kind = Emitter;

    fn name(&self) -> &str {
        &self.name
    }

    fn write(&self, old: Option<&Self>, asset: &EffectAsset, entity: &mut EntityCommands) {
        write_changed(entity, (old, self), |part| placed(part.position, part.tilt));
        write_changed(entity, (old, self), |part| part.layers);
        write_changed(entity, (old, self), |part| part.emitter.clone());
        if old.is_some_and(|old| old.look == self.look) {
            return;
        }
        entity.try_remove::<(Billboard, Solid)>();
        match self.look.clone() {
            Look::Billboard(billboard) => _ = entity.try_insert(billboard),
            Look::Solid(mut solid) => {
                if let SolidShape::Mesh(path) = &mut solid.shape {
                    *path = asset.resolve(path);
                }
                entity.try_insert(solid);
            }
            _ => {}
        }
    }
}

impl Part for EffectForceField {
    type Kind = ForceField;

    fn name(&self) -> &str {
        &self.name
    }

    fn write(&self, old: Option<&Self>, _: &EffectAsset, entity: &mut EntityCommands) {
        write_changed(entity, (old, self), |part| placed(part.position, part.tilt));
        write_changed(entity, (old, self), |part| part.layers);
        write_changed(entity, (old, self), |part| part.field.clone());
        match self.reach {
            Reach::Effect => entity.try_insert(OwnEffectOnly),
            _ => entity.try_remove::<OwnEffectOnly>(),
        };
    }
}
