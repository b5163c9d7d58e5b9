//! The numbers that formulas read from outside the particles.

use std::cell::OnceCell;

use bevy_math::Affine3A;

use super::values;
use crate::{
    effect::Emitter,
    formula::{Input, Map},
    particles::CUSTOM_WORDS,
    pose::Pose,
    step::StepContext,
    vary::Drivers,
};

/// For each word of a sub-emitter's attributes, the word of its parent's that it starts as.
pub type Inherited = [Option<u8>; CUSTOM_WORDS];

/// All that an emitter's or a force field's formulas read in one pool's step.
pub struct Inputs<'a> {
    step: &'a StepContext,
    holder: &'a Pose,
    drivers: &'a Drivers,
    settings: Option<&'a Emitter>,
    inherited: Inherited,
    time: f64,
    scale: f32,
    pub(crate) cycle_time: f32,
    maps: [OnceCell<Affine3A>; 6],
}

impl<'a> Inputs<'a> {
    pub(crate) fn of_emitter(
        settings: &'a Emitter,
        inherited: Inherited,
        cycle_time: f32,
        step: &'a StepContext,
    ) -> Self {
        let own = Self::of_field(&settings.drivers, &step.to, (step.time, step.scale), step);
        Self { settings: Some(settings), inherited, cycle_time, ..own }
    }

    pub(crate) fn of_field(
        drivers: &'a Drivers,
        holder: &'a Pose,
        (time, scale): (f64, f32),
        step: &'a StepContext,
    ) -> Self {
        let (inherited, maps) = Default::default();
        Self {
            step,
            holder,
            drivers,
            settings: None,
            inherited,
            time,
            scale,
            cycle_time: 0.0,
            maps,
        }
    }

    /// The value of one.
    pub fn get(&self, input: Input) -> f32 {
        match input {
            Input::Time => self.time as f32,
            Input::CycleTime => self.cycle_time,
            Input::Dt => self.step.dt as f32,
            Input::Scale => self.scale,
            Input::Constant(word) => self.drivers.word(word),
            Input::Setting(word) => self.settings.map_or(0.0, |it| values::setting(it, word)),
            Input::Inherits(word) => self.inherited[word].is_some().into(),
            Input::Map(map, column, row) => {
                let affine = self.maps[map as usize].get_or_init(|| self.map(map));
                if column == 3 { affine.translation[row] } else { affine.matrix3.col(column)[row] }
            }
        }
    }

    fn map(&self, map: Map) -> Affine3A {
        let pool = self.step.pool_pose();
        match map {
            Map::PoolToEmitter => self.holder.to_local() * pool.to_world(),
            Map::EmitterToPool => pool.to_local() * self.holder.to_world(),
            Map::PoolToWorld => pool.to_world(),
            Map::WorldToPool => pool.to_local(),
            Map::EmitterToWorld => self.holder.to_world(),
            Map::EmitterAxes => self.holder.axes(),
        }
    }
}
