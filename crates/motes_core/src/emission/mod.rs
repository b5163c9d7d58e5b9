//! Births: how many, when, and from where.

mod cells;
mod origin;
mod parent;
mod schedule;
mod shape;
mod skin;
mod spawner;
mod surface;
mod timing;

pub use self::{
    cells::Cell,
    origin::Origin,
    parent::{ParentContext, ParentCurves, add_distances},
    schedule::{BirthTimes, Emission, Population, TopUp},
    shape::ShapeTables,
    skin::{PosedSurface, SkinnedSurface},
    spawner::{MAX_EVENTS, SpawnBatch, SpawnInputs, Spawner},
    timing::{Drawn, RateTable, Timing},
};
pub(crate) use self::{shape::ShapeSampler, spawner::BirthOrigin};
