//! Poses: reading them at each frame and step, and writing them after propagation.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::Pose;

use crate::clock::StepClock;

/// Insert this when you move an entity in one jump. The emitters at or below it then leave no
/// particles along the way. It is removed again in the same frame.
#[derive(Component, Debug, Default, Clone, Copy, Reflect)]
#[component(storage = "SparseSet")]
pub struct Teleported;

/// An entity's pose in the world over the frame, and over the step.
#[derive(Component, Debug, Default)]
#[require(Transform)]
pub struct Track {
    /// At the end of the last frame. It is `None` before the first.
    previous: Option<Pose>,
    /// At the end of this frame.
    pub now: Pose,
    /// At the start of the step.
    pub(crate) from: Pose,
    /// At the end of the step.
    pub(crate) to: Pose,
}

impl Track {
    /// Acts as if the entity had always been where it is now.
    pub(crate) fn forget_path(&mut self) {
        (self.previous, self.from, self.to) = (Some(self.now), self.now, self.now);
    }
}

/// Composes transforms up the hierarchy. Unlike `GlobalTransform`, that is right for an entity
/// spawned since propagation, and in an app with no propagation at all.
#[derive(SystemParam)]
pub(crate) struct Ancestry<'w, 's> {
    nodes: Query<'w, 's, (&'static Transform, Option<&'static ChildOf>, Has<Teleported>)>,
}

impl Ancestry<'_, '_> {
    /// The entity's transform in the world, and whether it or an ancestor has teleported.
    pub fn locate(&self, entity: Entity) -> (Transform, bool) {
        let (mut world, mut teleported, mut next) = (Transform::IDENTITY, false, Some(entity));
        while let Some((local, parent, jumped)) = next.and_then(|e| self.nodes.get(e).ok()) {
            world = local.mul_transform(world);
            teleported |= jumped;
            next = parent.map(ChildOf::parent);
        }
        (world, teleported)
    }
}

pub(crate) fn follow(
    mut tracks: Query<(Entity, &mut Track)>,
    ancestry: Ancestry,
    teleported: Query<Entity, With<Teleported>>,
    mut commands: Commands,
) {
    for (entity, mut track) in &mut tracks {
        let (Transform { translation, rotation, scale }, jumped) = ancestry.locate(entity);
        let now = Pose { translation, rotation, scale };
        // A NaN in the game's transform must not spread to the particles.
        let now = if now.is_finite() { now } else { track.now };
        if jumped || track.previous.is_none() {
            track.now = now;
            track.forget_path();
        }
        (track.previous, track.now) = (Some(track.now), now);
    }
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

pub(crate) fn advance(mut tracks: Query<&mut Track>, clock: Res<StepClock>) {
    for mut track in &mut tracks {
        let to = track.previous.unwrap_or(track.now).lerp(&track.now, clock.through_frame);
        (track.from, track.to) = (track.to, to);
    }
}

/// Moves entities after Bevy has propagated transforms, and takes their descendants along.
#[derive(SystemParam)]
pub struct Placer<'w, 's> {
    nodes: Query<'w, 's, (&'static mut Transform, &'static mut GlobalTransform)>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
}

impl Placer<'_, '_> {
    /// An entity's transform in the world.
    pub fn global(&self, entity: Entity) -> Option<GlobalTransform> {
        self.nodes.get(entity).ok().map(|(_, global)| *global)
    }

    /// Lets `edit` change an entity's transform, given its parent's transform in the world.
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
