//! Godot 4's particle nodes.
//!
//! `parser`, `library` and `scene` read a scene's tree. `groups` finds its effects, and `effect` builds each of them.
//! One node is a `Source`, whose properties are noted as they are read, so that the rest can be reported.

mod animation;
mod array_mesh;
mod birth;
mod canvas;
mod color;
mod curves;
mod effect;
mod emission;
mod flipbook;
mod groups;
mod library;
mod material;
mod meshes;
mod motion;
mod parser;
mod properties;
mod ramp;
mod scene;
mod sizing;
mod source;
mod spatial;
mod surroundings;
mod textures;
mod trail;
mod value;

pub(crate) use effect::convert;
pub use parser::check_syntax;
