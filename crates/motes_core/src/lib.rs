//! The engine-free half of [`bevy_motes`](https://docs.rs/bevy_motes): what an effect is, how its
//! file is read, and the kernels that move its particles. It needs no `App`, `World` or GPU.
//!
//! Depend on `bevy_motes`, which re-exports the stable part of this crate.

#[macro_use]
pub mod setting;

pub mod contact;
pub mod drawn;
pub mod dynamics;
pub mod effect;
mod error;
mod file;
mod order;
mod picture;
mod pool;
mod pose;
mod random;
mod shader;
mod simd;
pub mod step;

pub use error::{EffectError, Problem};
pub use file::{Attachment, Brackets, EffectFile, ParsedFile, Span, read_setting, skip_trivia};
pub use file::draft::{Draft, Edit}; // TEMPORARY
extern crate self as motes_core; // TEMPORARY
pub use order::sort_by_depth;
pub use picture::{Picture, PictureError};
pub use pool::{Columns, ColumnsMut, Particles, Rgba8, Tally};
pub use pose::Pose;
pub use random::{Channel, mix};
pub use shader::{Wgsl, WgslError};
pub use simd::SimdLevel;

/// TEMPORARY
pub mod cloth {
    pub use crate::dynamics::{
        cloth::{Anchor, ClothInstance as Sheet, Vertex},
        temporary::ClothPool,
    };
}

/// TEMPORARY
pub mod solver {
    pub use crate::dynamics::{
        SpringEnd as LinkEnd, SpringJoint as Link, save_velocities as note_velocities,
        temporary::{BallPool, Solver, Spread},
    };
}
