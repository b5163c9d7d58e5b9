//! Writes the aspects of one part of an effect as components.

use bevy::prelude::*;
use motes_core::{
    effect::*,
    file::{Aspect, PartId, PartKind},
};

use crate::{
    effect::{EffectAsset, FromFile, OwnEffectOnly, RestPose},
    pool::SubEmitter,
    scene::{AnchorPart, Animated, Attached, transform_of},
};

/// One part of an effect, by its aspects. Those that its kind lacks are `None`.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    id: PartId,
    placement: &'a Placement,
    settings: Settings<'a>,
    look: Option<PartLook<'a>>,
    /// With the number of its ancestors.
    parent: Option<(&'a Parent, usize)>,
    lights: Option<&'a Lights>,
    reach: Option<Reach>,
}

#[derive(Clone, Copy, PartialEq)]
enum Settings<'a> {
    Emitter(&'a Emitter),
    Cloth(&'a Cloth),
    Structure(&'a Structure),
    Collider(&'a ParticleCollider),
    ForceField(&'a ForceField),
    Anchor,
}

#[derive(Clone, Copy, PartialEq)]
enum PartLook<'a> {
    Particles(&'a Look),
    Cloth(&'a ClothLook),
    /// A rope has no surface, so that look draws it as a line of its thickness.
    Rope {
        thickness: f32,
    },
}

impl<'a> Part<'a> {
    /// `None` past the end of the list.
    pub fn of(effect: &'a Effect, id @ PartId { kind, index }: PartId) -> Option<Self> {
        let plain = |placement, settings| Self {
            id,
            placement,
            settings,
            look: None,
            parent: None,
            lights: None,
            reach: None,
        };
        Some(match kind {
            PartKind::Emitter => {
                let part = effect.emitters.get(index)?;
                Self {
                    look: Some(PartLook::Particles(&part.look)),
                    parent: Some((&part.parent, effect.generation_of(part))),
                    lights: Some(&part.lights),
                    ..plain(&part.placement, Settings::Emitter(&part.emitter))
                }
            }
            PartKind::Cloth => {
                let EffectCloth { look, placement, cloth } = effect.cloths.get(index)?;
                let look = match (look, &cloth.shape) {
                    // The character's own mesh is drawn.
                    (ClothLook::Surface(_), shape) if shape.is_worn() => {
                        PartLook::Cloth(&ClothLook::Hidden)
                    }
                    (ClothLook::Surface(_), ClothShape::Line(_)) => {
                        PartLook::Rope { thickness: cloth.thickness }
                    }
                    _ => PartLook::Cloth(look),
                };
                Self { look: Some(look), ..plain(placement, Settings::Cloth(cloth)) }
            }
            PartKind::Structure => {
                let EffectStructure { look, placement, structure } =
                    effect.structures.get(index)?;
                Self {
                    look: Some(PartLook::Particles(look)),
                    ..plain(placement, Settings::Structure(structure))
                }
            }
            PartKind::Collider => {
                let part = effect.colliders.get(index)?;
                Self {
                    reach: Some(part.reach),
                    ..plain(&part.placement, Settings::Collider(&part.collider))
                }
            }
            PartKind::ForceField => {
                let part = effect.force_fields.get(index)?;
                Self {
                    reach: Some(part.reach),
                    ..plain(&part.placement, Settings::ForceField(&part.field))
                }
            }
            PartKind::Anchor => plain(effect.anchors.get(index)?, Settings::Anchor),
        })
    }

    pub fn all(effect: &'a Effect, kind: PartKind) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| Self::of(effect, PartId { kind, index }))
    }

    pub fn name(&self) -> &'a str {
        &self.placement.name
    }

    pub fn differs(&self, old: &Self, aspect: Aspect) -> bool {
        let (own, its) = (self.placement, old.placement);
        match aspect {
            Aspect::Pose => {
                (own.position, own.tilt, &own.motion) != (its.position, its.tilt, &its.motion)
                    || (&own.follow, &own.stretch_to) != (&its.follow, &its.stretch_to)
            }
            Aspect::Layers => own.layers != its.layers,
            Aspect::Look => self.look != old.look,
            Aspect::Parent => self.parent != old.parent,
            Aspect::Lights => self.lights != old.lights,
            Aspect::Reach => self.reach != old.reach,
            Aspect::Settings => self.settings != old.settings,
        }
    }

    pub fn write(&self, aspect: Aspect, asset: &EffectAsset, entity: &mut EntityCommands) {
        match aspect {
            Aspect::Pose => {
                write_pose(self.placement, asset.compiled.is_pose_timed(self.id), entity)
            }
            Aspect::Layers => _ = entity.try_insert(self.placement.layers),
            Aspect::Look => write_look(self.look, asset, entity),
            Aspect::Parent => match self.parent {
                None => {}
                Some((Parent::None, _)) => _ = entity.try_remove::<SubEmitter>(),
                Some((rule, generation)) => {
                    _ = entity.try_insert(SubEmitter::new(rule.clone(), generation))
                }
            },
            Aspect::Lights => match self.lights {
                None => {}
                Some(Lights::Point(lights)) => _ = entity.try_insert(*lights),
                Some(_) => _ = entity.try_remove::<ParticleLights>(),
            },
            Aspect::Reach => match self.reach {
                None => {}
                Some(Reach::Effect) => _ = entity.try_insert(OwnEffectOnly),
                Some(_) => _ = entity.try_remove::<OwnEffectOnly>(),
            },
            Aspect::Settings => match self.settings {
                Settings::Emitter(emitter) => write_from_file(emitter.clone(), entity),
                Settings::Cloth(cloth) => write_from_file(cloth.clone(), entity),
                Settings::Structure(structure) => _ = entity.try_insert(structure.clone()),
                Settings::Collider(collider) => _ = entity.try_insert(collider.clone()),
                Settings::ForceField(field) => _ = entity.try_insert(field.clone()),
                Settings::Anchor => _ = entity.try_insert(AnchorPart),
            },
        }
    }
}

fn write_from_file<C: Component>(settings: C, entity: &mut EntityCommands) {
    entity.queue_silenced(|mut entity: EntityWorldMut| {
        let written = entity.world_scope(World::change_tick);
        entity.insert((settings, FromFile { written, is_running: false }));
    });
}

fn write_pose(placement: &Placement, is_timed: bool, entity: &mut EntityCommands) {
    let place = [placement.position, placement.tilt];
    let rest = motion::rest_pose(place);
    entity.try_insert((transform_of(rest), RestPose(rest)));
    let is_attached = !(placement.follow.is_empty() && placement.stretch_to.is_empty());
    if is_attached {
        entity.try_insert(Attached::new(&placement.follow, &placement.stretch_to));
    } else {
        entity.try_remove::<Attached>();
    }
    if is_attached || is_timed || !placement.motion.is_empty() {
        entity.try_insert(Animated::new(place, placement.motion.clone()));
    } else {
        entity.try_remove::<Animated>();
    }
}

fn write_look(look: Option<PartLook>, asset: &EffectAsset, entity: &mut EntityCommands) {
    match look {
        None => {}
        Some(PartLook::Particles(look)) => {
            entity.try_remove::<(Billboard, Solid, Ribbon)>();
            match look.clone() {
                Look::Billboard(billboard) => _ = entity.try_insert(billboard),
                Look::Ribbon(ribbon) => _ = entity.try_insert(ribbon),
                Look::Solid(mut solid) => {
                    for shape in solid.shapes.iter_mut().chain([&mut solid.shape]) {
                        if let SolidShape::Model(path) = shape {
                            *path = asset.resolve(path);
                        }
                    }
                    entity.try_insert(solid);
                }
                _ => {}
            }
        }
        Some(PartLook::Cloth(look)) => {
            entity.try_remove::<(ClothSurface, Billboard, SpringLook)>();
            match look.clone() {
                ClothLook::Surface(surface) => _ = entity.try_insert(surface),
                ClothLook::Dots(billboard) => _ = entity.try_insert(billboard),
                ClothLook::Springs(lines) => _ = entity.try_insert(lines),
                _ => {}
            }
        }
        Some(PartLook::Rope { thickness }) => {
            entity.try_remove::<(ClothSurface, Billboard)>();
            entity.try_insert(SpringLook { width: thickness, ..default() });
        }
    }
}
