//! Restates each pool's settings as the records that the kernels read.

// A setting's enum is lowered in `motes_core::lowered`, where its match is exhaustive.
#![deny(clippy::wildcard_enum_match_arm)]

mod collision;
mod emission;
mod forces;
mod init;
mod pools;
mod scripts;
mod tree;
pub mod writer;
