//! The buffers that all pools share. The main world decides their sizes (`memory`), and the render
//! world holds them (`storage`).

pub mod factory;
pub mod memory;
pub mod sizes;
pub mod storage;
pub mod tables;
