//! Poses: reading them at each frame and step, and writing them after propagation.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::{
    Pose,
    effect::{Motion, Space},
    step::motion,
};

use crate::{EffectModifiers, EffectPart, MotesSettings, Playback, clock::StepClock};

/// Insert this when you move an entity in one jump. The emitters at or below it then leave no
/// particles along the way, its colliders sweep none aside, and cloth pinned to it jumps too.
/// It is removed again in the same frame.
#[derive(Component, Debug, Default, Clone, Copy, Reflect)]
#[component(storage = "SparseSet")]
pub struct Teleported;

/// An entity's pose in the world over the frame, and over the step.
#[derive(Component, Debug, Default)]
#[require(Transform)]
pub struct Track {
    /// What the game has done to it, or to its parent if it is [`Animated`]. `None` at first.
    carrier: Option<Carrier>,
    /// At the end of this frame.
    pub now: Pose,
    /// Whether `now` is at the moment that particles are drawn at, and not a step ahead of them.
    pub is_level: bool,
    /// At the start of the step.
    pub(crate) from: Pose,
    /// At the end of the step.
    pub(crate) to: Pose,
}

#[derive(Debug, Clone, Copy)]
struct Carrier {
    last_frame: Pose,
    this_frame: Pose,
    last_step: Pose,
}

impl Track {
    /// The frame that a pool of this entity is drawn in, if it keeps its particles in `space`.
    pub fn drawn_frame(&self, space: Space) -> Pose {
        if space == Space::Local { self.now } else { Pose::IDENTITY }
    }

    /// Acts as if the entity had always been where it is now.
    pub(crate) fn forget_path(&mut self) {
        if let Some(carrier) = &mut self.carrier {
            (carrier.last_frame, carrier.last_step) = (carrier.this_frame, carrier.this_frame);
        }
        (self.from, self.to) = (self.now, self.now);
    }
}

/// On a part of an effect that has a `motion`. Its `Transform` is then output.
#[derive(Component, Debug, PartialEq)]
#[require(Track)]
pub(crate) struct Animated {
    pub rest: Pose,
    pub motions: Vec<Motion>,
}

impl Animated {
    fn at(&self, time: f64) -> Pose {
        motion::pose_at(&self.motions, self.rest, time)
    }
}

pub(crate) fn pose(Transform { translation, rotation, scale }: Transform) -> Pose {
    Pose { translation, rotation, scale }
}

/// The transform that is the same as a pose.
pub fn transform(Pose { translation, rotation, scale }: Pose) -> Transform {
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
            &'static Transform,
            Option<&'static ChildOf>,
            Has<Teleported>,
            Option<&'static EffectModifiers>,
        ),
    >,
}

impl Ancestry<'_, '_> {
    pub fn contains(&self, entity: Entity) -> bool {
        self.nodes.contains(entity)
    }

    /// The entity's transform in the world, and whether it or an ancestor has teleported.
    pub fn locate(&self, entity: Entity) -> (Transform, bool) {
        let (mut world, mut teleported, mut next) = (Transform::IDENTITY, false, Some(entity));
        while let Some((local, parent, jumped, modifiers)) =
            next.and_then(|e| self.nodes.get(e).ok())
        {
            let scale = local.scale * EffectModifiers::valid(modifiers).scale;
            world = local.with_scale(scale).mul_transform(world);
            teleported |= jumped;
            next = parent.map(ChildOf::parent);
        }
        (world, teleported)
    }
}

pub(crate) fn follow(
    mut tracks: Query<(Entity, &mut Track, Option<(&Animated, &EffectPart)>)>,
    (ancestry, players): (Ancestry, Query<&Playback>),
    teleported: Query<Entity, With<Teleported>>,
    mut commands: Commands,
) {
    for (entity, mut track, animated) in &mut tracks {
        let (world, jumped) = ancestry.locate(animated.map_or(entity, |(_, part)| part.effect()));
        let old = track.carrier;
        let last_frame = old.map_or(Pose::IDENTITY, |old| old.this_frame);
        // A NaN in the game's transform must not spread to the particles.
        let this_frame = if world.is_finite() { pose(world) } else { last_frame };
        let last_step = old.map_or(this_frame, |old| old.last_step);
        track.carrier = Some(Carrier { last_frame, this_frame, last_step });
        track.now = animated.map_or(this_frame, |(animated, part)| {
            this_frame.then(&animated.at(players.get(part.effect()).map_or(0.0, Playback::time)))
        });
        track.is_level = animated.is_some();
        if jumped || old.is_none() {
            track.forget_path();
        }
    }
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

pub(crate) fn advance(
    mut tracks: Query<(&mut Track, Option<(&Animated, &EffectPart)>)>,
    players: Query<&Playback>,
    (clock, settings): (Res<StepClock>, Res<MotesSettings>),
) {
    for (mut track, animated) in &mut tracks {
        let Some(carrier) = &mut track.carrier else { continue };
        let (mut from, mut to) = (carrier.last_step, carrier.last_step);
        if !clock.seeking {
            to = carrier.last_frame.lerp(&carrier.this_frame, clock.through_frame);
            from = std::mem::replace(&mut carrier.last_step, to);
        }
        (track.from, track.to) = (from, to);
        if let Some((animated, part)) = animated
            && let Ok(player) = players.get(part.effect())
        {
            let (start, end) = (player.time(), player.time() + player.step_length(&settings));
            let start = if motion::jumps(&animated.motions, start, end) { end } else { start };
            (track.from, track.to) = (from.then(&animated.at(start)), to.then(&animated.at(end)));
        }
    }
}

/// Puts each moving part where it was at the moment that its effect's particles are drawn at.
pub(crate) fn show_motion(
    mut parts: Query<(Entity, &mut Track, &Animated, &EffectPart)>,
    players: Query<&Playback>,
    (clock, settings): (Res<StepClock>, Res<MotesSettings>),
    mut placer: Placer,
) {
    for (entity, mut track, animated, part) in &mut parts {
        let Ok(player) = players.get(part.effect()) else { continue };
        let rewind = player.step_length(&settings) * f64::from(1.0 - clock.overstep());
        let (drawn, time) = ((player.time() - rewind).max(0.0), player.time());
        let local =
            animated.at(if motion::jumps(&animated.motions, drawn, time) { time } else { drawn });
        track.now = track.carrier.map_or(local, |carrier| carrier.this_frame.then(&local));
        placer.place(entity, |own, _| *own = transform(local));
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
