//! Sorts an emitter's drivers by what they drive.

use super::names::Name;
use crate::{
    effect::{Emitter, Force, Kill},
    format::{self, EffectError, Problem, Setting, Step, Target},
    lowered::launch,
    vary::{Drivers, Varying},
};

/// A setting that varies.
pub(super) struct Driver<'a> {
    pub target: Target,
    pub varying: &'a Varying,
}

/// What a setting is to the particles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// One for the whole emitter.
    Emitter,
    /// A field of the force with this index, which can be each particle's own.
    Force(usize, &'static str),
    /// The launch's arguments from this one on.
    Launch(usize),
    /// Something that a particle has a name for.
    Value(Name),
    SizeOverLife,
    ColorOverLife,
    Growth,
    MinSize,
    MaxSpeed,
    Restitution,
    Friction,
    /// The height of the `Below` or the `Above` with this index.
    KillHeight(usize),
}

impl<'a> Driver<'a> {
    /// Each of `drivers`, which are for the settings of `holder`.
    pub fn all(drivers: &'a Drivers, holder: &mut dyn Setting) -> Result<Vec<Self>, EffectError> {
        let found =
            |(field, varying)| Ok(Self { target: format::find_driven(holder, field)?, varying });
        drivers.iter().map(found).collect()
    }

    /// Which component of a vector it is, if it is one.
    pub fn component(&self) -> Option<usize> {
        match self.target.path.steps() {
            [.., Step::Field(_), Step::Field(axis)] => {
                ["x", "y", "z"].iter().position(|own| own == axis)
            }
            _ => None,
        }
    }

    pub fn error(&self, why: &str) -> EffectError {
        EffectError::new(self.target.path.clone(), Problem::Formula(why.into()))
    }

    /// The field of a force that it gives, if that can be each particle's own.
    pub fn argument_of(&self, force: &Force) -> Option<&'static str> {
        let steps = self.target.path.steps();
        let held = steps.iter().position(|step| *step == Step::Held)?;
        let Some(&Step::Field(field)) = steps.get(held + 1) else { return None };
        force.module().takes_argument(field).then_some(field)
    }

    pub fn role(&self, emitter: &Emitter) -> Result<Role, EffectError> {
        use Step::*;
        let (steps, component) = (self.target.path.steps(), self.component());
        let launched = |first: usize| Role::Launch(first + component.unwrap_or(0));
        Ok(match steps[..steps.len() - usize::from(component.is_some())] {
            [Field("forces"), Index(index), ..] => self
                .argument_of(&emitter.forces[index])
                .map_or(Role::Emitter, |it| Role::Force(index, it)),
            [Field("kill"), Index(index), ..] => match emitter.kill[index] {
                Kill::Below(_) | Kill::Above(_) => Role::KillHeight(index),
                _ => Role::Emitter,
            },
            [Field("speed")] => launched(launch::SPEED),
            [Field("velocity")] => launched(launch::VELOCITY),
            [Field("direction")] => launched(launch::DIRECTION),
            [Field("spread"), Field("angle")] => launched(launch::SPREAD),
            [Field("inherit_velocity")] => launched(launch::INHERIT_VELOCITY),
            [Field("shape"), Held, Field("from" | "size" | "radius")] => launched(launch::FIRST),
            [Field("shape"), Held, Field("angle" | "arc")] => launched(launch::FIRST + 1),
            [Field("shape"), Held, Field("length" | "height")] => launched(launch::FIRST + 2),
            [Field("shape"), Held, Field("to" | "inner_radius")] => launched(launch::SECOND),
            [Field("shape"), Held, Field("thickness")] => launched(launch::THICKNESS),
            [Field("color"), Held] => Role::Value(Name::Color),
            [Field("size_over_life")] => Role::SizeOverLife,
            [Field("color_over_life")] => Role::ColorOverLife,
            [Field("growth")] => Role::Growth,
            [Field("min_size")] => Role::MinSize,
            [Field("max_speed")] => Role::MaxSpeed,
            [Field("collision"), Field("restitution")] => Role::Restitution,
            [Field("collision"), Field("friction")] => Role::Friction,
            [
                Field(
                    "rate" | "per_distance" | "bursts" | "keep_alive" | "delay" | "duration"
                    | "loop_gap",
                ),
                ..,
            ] => Role::Emitter,
            [Field("collision" | "mass" | "color" | "spacing"), ..] => Role::Emitter,
            [Field(field)] if let Some(name) = Name::of(field) => Role::Value(name),
            _ => {
                return Err(
                    self.error("this can follow parameters, but cannot vary as the effect plays")
                );
            }
        })
    }
}
