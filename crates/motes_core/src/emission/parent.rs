//! What a sub-emitter takes from its parent's particles.

use bevy_color::{Color, ColorToComponents, LinearRgba};
use bevy_math::{Quat, Vec3};

use super::origin::Origin;
use crate::{
    collision::Hit,
    effect::{Align, Inheritance, OverLife, Parent},
    particles::{Attribute, Columns, Particles, Rgba8, death::EVICTED},
    pose::Pose,
    random::{Channel, Rng, mix},
    step::{Space, StepContext},
};

/// A sub-emitter's view of its parent's pool, during a step that both take.
#[derive(Clone, Copy)]
pub struct ParentContext<'a> {
    /// How it emits from the parent.
    pub rule: &'a Parent,
    /// The parent's particles.
    pub pool: &'a Particles,
    /// The parent's step.
    pub step: &'a StepContext,
    /// The rotation and scale of the effect, in the world.
    pub effect: Pose,
    /// The sub-emitter's pose in the effect.
    pub place: Pose,
    /// The parent's curves, if the rule asks for them.
    pub curves: Option<&'a ParentCurves>,
}

/// What a parent's particles are multiplied by as they are drawn.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ParentCurves {
    /// Its `size_over_life`.
    pub size: OverLife<f32>,
    /// Its `color_over_life`.
    pub color: OverLife<Color>,
}

impl ParentContext<'_> {
    /// Calls `each` for the parent's newborn, with the seconds from the start of the step to the
    /// birth. `seed` is the sub-emitter's.
    pub(super) fn births(&self, seed: u32, mut each: impl FnMut(Origin, f64)) {
        let (columns, first_new) = (self.pool.columns(), self.pool.len() - self.pool.births());
        for (index, born) in (first_new..).zip(&self.pool.newborn) {
            if let Some(origin) = self.origin(&columns, seed, index, None) {
                each(origin, f64::from(1.0 - born.share) * self.step.dt);
            }
        }
    }

    /// Calls `each` for the parent's hits or its marked dead, whichever the rule asks for. `hits` are
    /// in order of key.
    pub(super) fn hits_or_deaths(&self, seed: u32, hits: &[Hit], each: impl FnMut(Origin)) {
        let columns = &self.pool.columns();
        match self.rule {
            Parent::OnHit(_) => hits
                .iter()
                .filter_map(|hit| {
                    self.origin(columns, seed, self.pool.index_of(hit.key)?, Some(hit))
                })
                .for_each(each),
            Parent::OnDeath(_) => (self.pool.marked_dead())
                .filter(|&index| columns.lifetime[index] != EVICTED)
                .filter_map(|index| {
                    self.origin(columns, seed, index, Hit::of(hits, columns.key[index]))
                })
                .for_each(each),
            Parent::None | Parent::OnBirth(_) | Parent::Along(_) => {}
        }
    }

    /// The origin at particle `index` or at its hit, if chance lets it emit.
    pub(super) fn origin(
        &self,
        columns: &Columns,
        emitter_seed: u32,
        index: usize,
        hit: Option<&Hit>,
    ) -> Option<Origin> {
        let Inheritance { chance, color, size, align, .. } = *self.rule.inheritance()?;
        let mut seed = columns.seed_of(index);
        if let Parent::OnHit(_) = self.rule {
            // A particle's bounces differ by its age.
            seed ^= mix((columns.age[index] * 1000.0) as u32);
        }
        if Rng::new(emitter_seed, seed).unit(Channel::Chance, 0) >= chance {
            return None;
        }

        let (translation, velocity) = match hit {
            Some(hit) => (hit.just_outside(), hit.leaving),
            None => self.state_of(columns, index),
        };
        let up = match align {
            Align::Hit => hit.map(|hit| hit.normal),
            Align::Velocity => velocity.try_normalize(),
            Align::Effect => None,
        };
        // Under a mirror in y, it is the frame's -y that particles leave along.
        let aligned = |up: Vec3| Quat::from_rotation_arc(Vec3::Y, up * self.effect.signs().y);
        let rotation = up.map_or(self.effect.rotation, aligned);
        let pose = Pose { translation, rotation, ..self.effect }.then(&self.place);
        // The parent's size has the effect's scale in it, which the pose would apply again.
        let (tint, drawn_size) = self.look_of(columns, index);
        let own_size =
            drawn_size * self.step.pool_pose().size_scale() / pose.size_scale().max(1e-9);
        (pose.is_finite() && velocity.is_finite()).then_some(Origin {
            pose,
            velocity,
            tint: if color { tint } else { Rgba8::default() },
            size: if size { own_size } else { 1.0 },
            seed,
            attributes: columns.custom_of(index),
        })
    }

    /// The colour and the size that particle `index` hands on.
    fn look_of(&self, columns: &Columns, index: usize) -> (Rgba8, f32) {
        let Some(curves) = self.curves else {
            return (columns.color_of(index), columns.size[index]);
        };
        let life = (columns.age[index] / columns.lifetime[index].abs().max(1e-30)).min(1.0);
        let own = Color::from(columns.shaded_color_of(index)).to_linear().to_vec4();
        let light = LinearRgba::from_vec4(own * curves.color.sample(life).to_vec4());
        let (_, swell) = columns.scale_factors_of(index);
        (Color::from(light).into(), columns.size[index] * swell * curves.size.sample(life))
    }

    /// The position and the velocity of particle `index` in the world, at the moment that it emits.
    fn state_of(&self, columns: &Columns, index: usize) -> (Vec3, Vec3) {
        let (position, velocity) = (columns.position_of(index), columns.velocity_of(index));
        let step = self.step;
        if step.space == Space::World {
            return (position, velocity);
        }
        let is_before_moving = matches!(self.rule, Parent::OnBirth(_) | Parent::Along(_));
        let to_come = if is_before_moving { self.share_of(index) } else { 0.0 };
        (
            step.to.point(position) - step.shift_of(position) * to_come,
            step.to.vector(velocity) + step.velocity_of(position),
        )
    }

    /// The part of the step that particle `index` lives through.
    pub(super) fn share_of(&self, index: usize) -> f32 {
        let first_new = self.pool.len() - self.pool.births();
        index.checked_sub(first_new).map_or(1.0, |nth| self.pool.newborn[nth].share)
    }
}

/// How far a particle would move in the world in a whole step, at its present velocity.
pub(super) fn predicted_shift(position: Vec3, velocity: Vec3, step: &StepContext) -> Vec3 {
    let own = velocity * step.dt as f32;
    match step.space {
        Space::World => own,
        Space::Local => step.to.vector(own) + step.shift_of(position),
    }
}

/// Adds this step's predicted path to each particle's distance, once its sub-emitters have read it.
pub fn add_distances(pool: &mut Particles, step: &StepContext) {
    pool.store(Attribute::Distance.into());
    let columns = pool.columns_mut();
    for index in 0..columns.len() {
        let shift = predicted_shift(columns.position_of(index), columns.velocity_of(index), step);
        columns.distance[index] += shift.length() * columns.share_of(index);
    }
}
