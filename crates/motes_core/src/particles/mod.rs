//! The storage of particles: one column for each word of each attribute, in birth order.

mod appearance;
mod attribute;
mod bounds;
mod color;
mod custom;
pub mod death;
mod depth_sort;
mod drawn;
mod heading;
mod named;
mod pool;
mod removal;
mod slices;
mod storage;
mod upkeep;
mod view;

pub use self::{
    attribute::{Attribute, Attributes, Element, Initial, Presence},
    bounds::Bounds,
    color::Rgba8,
    custom::{AttributeNames, AttributeValues, CUSTOM_WORDS},
    death::DeathCause,
    depth_sort::sort_by_depth,
    drawn::{Drawn, MIRROR_BITS, Moment, mirror_bits},
    pool::{Particles, Tally},
    removal::Removal,
    view::{Columns, ColumnsMut},
};
pub(crate) use self::{
    bounds::BoundsLanes,
    custom::custom_word,
    heading::follow_velocity,
    removal::{Departed, dead_lanes, is_dead, mark_dead},
    slices::{set_vector_at, vector_at},
    view::{Newborn, Turn},
};
