//! Places that births start from in place of the emitter: a burst that a game asked for, or a
//! particle of a parent emitter.

use bevy_math::{Quat, Vec3};

use super::{Removal, Tick};
use crate::{
    Particles, Pose, Rgba8,
    contact::Hit,
    effect::{Align, Inheritance, Parent, Space},
    pool::slot,
    random::{Channel, Dice, mix},
};

/// Where some births start from, and what they take from there. It is in the world.
#[derive(Debug, Clone, Copy)]
pub struct Origin {
    /// The emitter's pose for these births.
    pub pose: Pose,
    /// What `inherit_velocity` takes a part of.
    pub velocity: Vec3,
    /// Multiplies their colour.
    pub tint: Rgba8,
    /// Multiplies their size.
    pub size: f32,
    /// Seeds their random values.
    pub lineage: u32,
}

/// A sub-emitter's view of its parent's pool, during a step that both take.
#[derive(Clone, Copy)]
pub struct Heritage<'a> {
    /// How it emits from the parent.
    pub rule: &'a Parent,
    /// The parent's particles.
    pub pool: &'a Particles,
    /// The parent's step.
    pub tick: &'a Tick,
    /// The rotation and scale of the effect, in the world.
    pub effect: Pose,
    /// The sub-emitter's pose in the effect.
    pub place: Pose,
}

impl Heritage<'_> {
    /// Calls `each` for the parent's newborn, with the seconds from the start of the step to the
    /// birth. `seed` is the sub-emitter's.
    pub(super) fn births(&self, seed: u32, mut each: impl FnMut(Origin, f64)) {
        let elders = self.pool.len() - self.pool.newborn.len();
        for (index, born) in (elders..).zip(&self.pool.newborn) {
            if let Some(origin) = self.origin(seed, index, None) {
                each(origin, f64::from(1.0 - born.share) * self.tick.dt);
            }
        }
    }

    /// Calls `each` for the parent's hits or its marked dead, whichever the rule asks for. `hits` are
    /// in order of key.
    pub(super) fn endings(&self, seed: u32, hits: &[Hit], each: impl FnMut(Origin)) {
        let columns = self.pool.columns();
        match self.rule {
            Parent::OnHit(_) => hits
                .iter()
                .filter_map(|hit| self.origin(seed, self.pool.index_of(hit.key)?, Some(hit)))
                .for_each(each),
            Parent::OnDeath(_) => Removal::dead(self.pool)
                .filter(|&index| columns.lifetime[index] != super::EVICTED)
                .filter_map(|index| self.origin(seed, index, Hit::of(hits, columns.key[index])))
                .for_each(each),
            _ => {}
        }
    }

    /// The origin at particle `index` or at its hit, if chance lets it emit.
    pub(super) fn origin(&self, seed: u32, index: usize, hit: Option<&Hit>) -> Option<Origin> {
        let Inheritance { chance, color, size, align, .. } = *self.rule.inheritance()?;
        let (columns, frame) = (self.pool.columns(), self.tick.pool_pose());
        let mut lineage = self.pool.lineage_of(index);
        if let Parent::OnHit(_) = self.rule {
            // A particle's bounces differ by its age.
            lineage ^= mix((columns.age[index] * 1000.0) as u32);
        }
        if Dice::new(seed, lineage).unit(Channel::Chance, 0) >= chance {
            return None;
        }

        let (translation, velocity) =
            hit.map_or_else(|| self.state_of(index), |hit| (hit.just_outside(), hit.leaving));
        let up = match align {
            Align::Hit => hit.map(|hit| hit.normal),
            Align::Velocity => velocity.try_normalize(),
            Align::Effect => None,
        };
        let rotation = up.map_or(self.effect.rotation, |up| Quat::from_rotation_arc(Vec3::Y, up));
        let pose = Pose { translation, rotation, scale: self.effect.scale }.then(&self.place);
        // The parent's size has the effect's scale in it, which the pose would apply again.
        let own_size = columns.size[index] * frame.size_scale() / pose.size_scale().max(1e-9);
        (pose.is_finite() && velocity.is_finite()).then(|| Origin {
            pose,
            velocity,
            tint: if color { columns.color_of(index) } else { Rgba8::default() },
            size: if size { own_size } else { 1.0 },
            lineage,
        })
    }

    /// The position and the velocity of particle `index` in the world, at the moment that it emits.
    fn state_of(&self, index: usize) -> (Vec3, Vec3) {
        let (columns, tick) = (self.pool.columns(), self.tick);
        let (position, velocity) = (columns.position_of(index), columns.velocity_of(index));
        if tick.space == Space::World {
            return (position, velocity);
        }
        let is_early = matches!(self.rule, Parent::OnBirth(_) | Parent::Along(_));
        let to_come = if is_early { self.share_of(index) } else { 0.0 };
        (
            tick.to.point(position) - tick.shift_of(position) * to_come,
            tick.to.vector(velocity) + tick.velocity_of(position),
        )
    }

    /// How far particle `index` would move in the world in a whole step.
    pub(super) fn drift_of(&self, index: usize) -> Vec3 {
        drift(self.pool, index, self.tick)
    }

    /// The part of the step that particle `index` lives through.
    pub(super) fn share_of(&self, index: usize) -> f32 {
        share_of(self.pool, index)
    }

    /// How far particle `index` has flown before this step, and after it.
    pub(super) fn odometer(&self, index: usize) -> (f32, f32) {
        let travel = self.pool.columns[slot::TRAVEL.start].get::<f32>();
        let before = travel.get(index).copied().unwrap_or(0.0);
        (before, before + stride(self.pool, index, self.tick))
    }
}

fn share_of(pool: &Particles, index: usize) -> f32 {
    let elders = pool.len() - pool.newborn.len();
    index.checked_sub(elders).map_or(1.0, |nth| pool.newborn[nth].share)
}

fn drift(pool: &Particles, index: usize, tick: &Tick) -> Vec3 {
    let vector = |slots: [usize; 3]| Vec3::from(slots.map(|it| pool.columns[it].get()[index]));
    let own = vector([3, 4, 5]) * tick.dt as f32;
    match tick.space {
        Space::World => own,
        Space::Local => tick.to.vector(own) + tick.shift_of(vector([0, 1, 2])),
    }
}

fn stride(pool: &Particles, index: usize, tick: &Tick) -> f32 {
    drift(pool, index, tick).length() * share_of(pool, index)
}

/// Adds this step's flight to each particle's odometer, once its sub-emitters have read it.
pub fn advance_odometers(pool: &mut Particles, tick: &Tick) {
    pool.use_columns(slot::TRAVEL, 0);
    for index in 0..pool.len() {
        let stride = stride(pool, index, tick);
        pool.columns[slot::TRAVEL.start].get_mut::<f32>()[index] += stride;
    }
}
