//! Follows entities' poses from frame to frame, and interpolates them for each step.

use bevy::{ecs::query::QueryItem, prelude::*};
use motes_core::{
    effect::{Motion, Space, motion},
    pose::Pose,
};

use super::hierarchy::{Ancestry, Carrier, Placer, Teleported, transform_of};
use crate::{
    clock::{FixedClock, FixedFrame, StepClock},
    effect::{EffectInstance, EffectPart, Playback},
    jobs::JobList,
    seekers::Stepping,
    settings::MotesSettings,
};

/// Reading a pose costs about as much as a simple pass over this many particles.
const READ_COST: usize = 64;

/// An entity's pose in the world over the frame, and over the step.
#[derive(Component, Debug, Default)]
#[require(Transform)]
pub struct PoseHistory {
    /// The poses that the game has given it, or its effect if it is [`Animated`]. `None` at first.
    given: Option<GamePoses>,
    /// At the end of this frame.
    pub now: Pose,
    /// Whether `now` is at the moment that particles are drawn at, and not a step ahead of them.
    pub is_at_drawn_time: bool,
    /// At the start of the step.
    pub(crate) from: Pose,
    /// At the end of the step.
    pub(crate) to: Pose,
    /// Whether it goes from one frame's pose to the next along an arc, and not a straight line.
    pub(crate) keeps_to_arcs: bool,
    /// Counts the jumps that it has made.
    pub(crate) teleports: u32,
    /// Whether all of its poses are the same, and only the game can change that.
    pub(crate) is_at_rest: bool,
}

#[derive(Debug, Clone, Copy)]
struct GamePoses {
    /// Where the game has put it.
    actual: Pose,
    /// Its path, which is behind `actual` if the game moves it in fixed ticks.
    last_frame: Pose,
    this_frame: Pose,
    last_step: Pose,
    /// Where the last two fixed ticks left the entity that carries it.
    ticks: Option<[Pose; 2]>,
}

impl GamePoses {
    fn still_at(pose: Pose) -> Self {
        Self { actual: pose, last_frame: pose, this_frame: pose, last_step: pose, ticks: None }
    }

    fn is_still(&self) -> bool {
        self.ticks.is_none()
            && [self.last_frame, self.this_frame, self.last_step] == [self.actual; 3]
    }

    /// Goes on to the next frame. What a physics engine or a game's `FixedUpdate` moves stands still
    /// in some frames and goes twice as far in others, so its path is interpolated between its ticks.
    fn advance(&mut self, actual: Pose, carrier: Option<&Carrier>, fixed: FixedFrame) {
        let moved = actual.translation - self.actual.translation;
        (self.last_frame, self.this_frame, self.actual) = (self.this_frame, actual, actual);
        let Some(&Carrier { pose, load }) = carrier else {
            self.ticks = None;
            return;
        };
        let at_rest = Pose { translation: pose.translation - moved, ..pose };
        let [mut earlier, later] = self.ticks.unwrap_or([at_rest; 2]);
        if fixed.ticks > 0 {
            earlier = later.lerp(&pose, 1.0 - 1.0 / fixed.ticks as f32);
        }
        self.ticks = Some([earlier, pose]);
        self.this_frame = earlier.lerp(&pose, fixed.overstep).then(&load);
    }
}

impl PoseHistory {
    /// The frame that a pool of this entity is drawn in, if it keeps its particles in `space`.
    pub fn drawn_frame(&self, space: Space) -> Pose {
        if space == Space::Local { self.now } else { Pose::IDENTITY }
    }

    /// Whether a frame has read its pose yet.
    pub(crate) fn is_known(&self) -> bool {
        self.given.is_some()
    }

    /// Where the game has put it, or its effect if it is [`Animated`].
    pub(super) fn given_now(&self) -> Pose {
        self.given.map_or(Pose::IDENTITY, |given| given.actual)
    }

    /// Acts as if the entity had always been where it is now.
    pub(crate) fn forget_path(&mut self) {
        self.given = self.given.map(|given| GamePoses::still_at(given.actual));
        (self.from, self.to) = (self.now, self.now);
    }

    /// Moves its whole path, for a floating origin.
    pub(crate) fn shift(&mut self, offset: Vec3) {
        let mut poses = vec![&mut self.now, &mut self.from, &mut self.to];
        if let Some(GamePoses { actual, last_frame, this_frame, last_step, ticks }) =
            &mut self.given
        {
            poses.extend([actual, last_frame, this_frame, last_step]);
            poses.extend(ticks.iter_mut().flatten());
        }
        for pose in poses {
            pose.translation += offset;
        }
    }
}

/// On a part of an effect that has a `motion` or an anchor, or whose place follows the clock. Its `Transform` is then output.
#[derive(Component, Debug, PartialEq)]
#[require(PoseHistory)]
pub(crate) struct Animated {
    /// Its position and its tilt.
    place: [Vec3; 2],
    motions: Vec<Motion>,
    /// Its own pose at the two ends of the step, and as it is drawn.
    pub(super) step: [Pose; 2],
    pub(super) drawn: Pose,
}

impl Animated {
    pub fn new(place: [Vec3; 2], motions: Vec<Motion>) -> Self {
        let rest = motion::rest_pose(place);
        Self { place, motions, step: [rest; 2], drawn: rest }
    }

    fn at(&self, time: f64, own: Entity, effect: Option<&EffectInstance>) -> Pose {
        let mut place = self.place;
        if let Some((effect, slots)) = effect.and_then(|it| Some((it, it.slots()?))) {
            slots.place_at(|part| effect.part(part) == own, time as f32, &mut place);
        }
        motion::pose_at(&self.motions, motion::rest_pose(place), time)
    }
}

type Roots<'w, 's> = Query<'w, 's, (&'static Playback, Option<&'static EffectInstance>)>;

type Read = (Entity, &'static mut PoseHistory, Option<(&'static Animated, &'static EffectPart)>);

/// Reads each pose at the end of the frame.
pub(crate) fn read_frame(
    mut histories: Query<Read>,
    ancestry: Ancestry,
    roots: Roots,
    mut fixed_clock: FixedClock,
    settings: Res<MotesSettings>,
    mut jobs: Local<JobList<QueryItem<'static, 'static, Read>>>,
) {
    let fixed = fixed_clock.begin_frame();
    let read = |&mut (entity, ref mut poses, animated): &mut QueryItem<Read>| {
        let moved = animated.map_or(entity, |(_, part)| part.effect());
        let found = ancestry.trace(moved, |change| fixed_clock.made(change));
        let old = poses.given.as_ref().map(|given| given.actual);
        // A NaN in the game's transform must not spread to the particles.
        let (actual, carrier) = if found.pose.is_finite() {
            (found.pose, found.carrier.as_ref())
        } else {
            (old.unwrap_or(Pose::IDENTITY), None)
        };
        let is_undisturbed = !found.has_teleported && carrier.is_none() && animated.is_none();
        if poses.is_at_rest && is_undisturbed && old == Some(actual) {
            return;
        }
        poses.is_at_rest = false;
        let given = poses.given.get_or_insert_with(|| GamePoses::still_at(actual));
        given.advance(actual, carrier, fixed);
        poses.now = animated.map_or(actual, |(animated, part)| {
            let root = roots.get(part.effect());
            let (time, effect) = root.map_or((0.0, None), |(root, effect)| (root.time(), effect));
            actual.then(&animated.at(time, entity, effect))
        });
        poses.is_at_drawn_time = animated.is_some();
        // A character that turns round by a mirror takes its emitters across in no time.
        if found.has_teleported || old.is_none_or(|old| actual.is_flip_of(&old)) {
            poses.forget_path();
            poses.teleports = poses.teleports.wrapping_add(1);
        }
    };
    jobs.run(&settings, histories.iter_mut(), |_| READ_COST, read);
}

/// A jump counts for one frame.
pub(crate) fn end_teleports(teleported: Query<Entity, With<Teleported>>, mut commands: Commands) {
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

/// Sets the poses at the two ends of the step.
pub(crate) fn begin_step(
    mut histories: Query<(Entity, &mut PoseHistory, Option<(&mut Animated, &EffectPart)>)>,
    roots: Roots,
    clock: Res<StepClock>,
    settings: Res<MotesSettings>,
    stepping: Stepping,
) {
    for (entity, mut poses, animated) in stepping.iter_mut(&mut histories) {
        if poses.is_at_rest {
            continue;
        }
        let between = if poses.keeps_to_arcs { Pose::sweep } else { Pose::lerp };
        let Some(given) = &mut poses.given else { continue };
        let (mut from, mut to) = (given.last_step, given.last_step);
        if !clock.seeking {
            to = between(&given.last_frame, &given.this_frame, clock.through_frame);
            from = std::mem::replace(&mut given.last_step, to);
        }
        poses.is_at_rest = given.is_still() && animated.is_none() && [from, to] == [poses.now; 2];
        (poses.from, poses.to) = (from, to);
        if let Some((mut animated, part)) = animated
            && let Ok((root, effect)) = roots.get(part.effect())
        {
            let (start, end) = (root.time(), root.time() + root.step_length(&settings));
            let start = if motion::jumps(&animated.motions, start, end) { end } else { start };
            animated.step = [start, end].map(|time| animated.at(time, entity, effect));
            (poses.from, poses.to) = (from.then(&animated.step[0]), to.then(&animated.step[1]));
        }
    }
}

/// Puts each moving part where it was at the moment that its effect's particles are drawn at.
pub(crate) fn show_motion(
    mut parts: Query<(Entity, &mut PoseHistory, &mut Animated, &EffectPart)>,
    roots: Roots,
    clock: Res<StepClock>,
    settings: Res<MotesSettings>,
    mut placer: Placer,
) {
    for (entity, mut poses, mut animated, part) in &mut parts {
        let Ok((root, effect)) = roots.get(part.effect()) else { continue };
        let rewind = root.step_length(&settings) * f64::from(1.0 - clock.overstep());
        let (drawn, time) = ((root.time() - rewind).max(0.0), root.time());
        let time = if motion::jumps(&animated.motions, drawn, time) { time } else { drawn };
        let local = animated.at(time, entity, effect);
        animated.drawn = local;
        poses.now = poses.given.map_or(local, |given| given.actual.then(&local));
        placer.place(entity, |own, _| *own = transform_of(local));
    }
}
