//! Births: how many, when, and from where.

mod births;
mod cells;
mod origin;
mod parent;
mod schedule;
mod shape;
mod skin;
mod spawner;
mod surface;
mod tables;
mod timing;

pub(crate) use self::{
    births::{Births, Given},
    shape::{ShapeSampler, Spots},
    spawner::BirthOrigin,
};
pub use self::{
    cells::Cell,
    origin::Origin,
    parent::{ParentContext, ParentCurves, add_distances},
    schedule::{BirthTimes, Emission, Population, TopUp},
    skin::{PosedSurface, SkinnedSurface},
    spawner::{MAX_EVENTS, SpawnBatch, SpawnInputs, Spawner},
    tables::ShapeTables,
    timing::{Drawn, RateTable, Timing},
};
