//! Restates each pool's settings as the records that the kernels read.

mod collision;
mod emission;
mod forces;
mod init;
mod pools;
pub mod writer;
