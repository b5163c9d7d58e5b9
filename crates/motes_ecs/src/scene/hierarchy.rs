//! Reads and writes transforms through Bevy's hierarchy, after Bevy has propagated them.

use bevy::{
    ecs::{change_detection::Tick, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use motes_core::pose::Pose;

use crate::effect::EffectModifiers;

/// Insert this when you move an entity in one jump. The emitters at or below it then leave no
/// particles along the way, its colliders sweep none aside, and cloth pinned to it jumps too.
/// It is removed again in the same frame.
#[derive(Component, Debug, Default, Clone, Copy, Reflect)]
#[component(storage = "SparseSet")]
pub struct Teleported;

pub(crate) fn pose_of(Transform { translation, rotation, scale }: Transform) -> Pose {
    Pose::new(translation, rotation, scale)
}

/// A pose without its shear, which a `Transform` cannot hold.
pub(crate) fn transform_of(Pose { translation, rotation, scale, .. }: Pose) -> Transform {
    Transform { translation, rotation, scale }
}

/// Composes transforms up the hierarchy. Unlike `GlobalTransform`, that is right for an entity
/// spawned since propagation, and in an app with no propagation at all.
#[derive(SystemParam)]
pub(crate) struct Ancestry<'w, 's> {
    nodes: Query<
        'w,
        's,
        (
            Ref<'static, Transform>,
            Option<&'static ChildOf>,
            Has<Teleported>,
            Option<&'static EffectModifiers>,
        ),
        Allow<Disabled>,
    >,
}

impl Ancestry<'_, '_> {
    pub fn contains(&self, entity: Entity) -> bool {
        self.nodes.contains(entity)
    }

    /// The entity's pose in the world, and whether it or an ancestor has teleported.
    pub fn locate(&self, entity: Entity) -> (Pose, bool) {
        let location = self.trace(entity, |_| false);
        (location.pose, location.has_teleported)
    }

    /// Finds an entity, and the nearest at or above it whose `Transform` last changed at a tick that
    /// `is_carrier`.
    pub fn trace(&self, entity: Entity, is_carrier: impl Fn(Tick) -> bool) -> Location {
        let (mut pose, mut has_teleported, mut next) = (Pose::IDENTITY, false, Some(entity));
        let mut carrier: Option<Carrier> = None;
        while let Some((local, parent, jumped, modifiers)) =
            next.and_then(|e| self.nodes.get(e).ok())
        {
            if carrier.is_none() && is_carrier(local.last_changed()) {
                carrier = Some(Carrier { pose: Pose::IDENTITY, load: pose });
            }
            let scale = local.scale * EffectModifiers::valid(modifiers).scale;
            let local = pose_of(local.with_scale(scale));
            pose = if next == Some(entity) { local } else { local.then(&pose) };
            if let Some(carrier) = &mut carrier {
                carrier.pose = local.then(&carrier.pose);
            }
            has_teleported |= jumped;
            next = parent.map(ChildOf::parent);
        }
        Location { pose, has_teleported, carrier }
    }
}

/// Where an entity is.
pub(crate) struct Location {
    /// In the world.
    pub pose: Pose,
    /// Whether it or an ancestor has.
    pub has_teleported: bool,
    pub carrier: Option<Carrier>,
}

/// An entity, or one of its ancestors.
#[derive(Clone, Copy)]
pub(crate) struct Carrier {
    /// In the world.
    pub pose: Pose,
    /// The entity's pose in its frame.
    pub load: Pose,
}

/// Moves entities after Bevy has propagated transforms, and takes their descendants along.
#[derive(SystemParam)]
pub struct Placer<'w, 's> {
    nodes: Query<'w, 's, (&'static mut Transform, &'static mut GlobalTransform), Allow<Disabled>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl Placer<'_, '_> {
    /// An entity's transform in the world.
    pub fn global(&self, entity: Entity) -> Option<GlobalTransform> {
        self.nodes.get(entity).ok().map(|(_, global)| *global)
    }

    /// Lets `edit` change an entity's transform, given its parent's transform in the world.
    #[inline]
    pub fn place(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut Transform, Option<&GlobalTransform>),
    ) {
        let parent = self.parents.get(entity).ok().and_then(|child| self.global(child.parent()));
        let Ok((mut local, mut global)) = self.nodes.get_mut(entity) else { return };
        let mut edited = *local;
        edit(&mut edited, parent.as_ref());
        if !edited.is_finite() {
            return;
        }
        local.set_if_neq(edited);
        let world = parent.map_or(edited.into(), |parent| parent * edited);
        if global.set_if_neq(world)
            && let Ok(children) = self.children.get_inner(entity)
        {
            for &child in children {
                self.place_child(child);
            }
        }
    }

    fn place_child(&mut self, child: Entity) {
        self.place(child, |_, _| {});
    }
}
