//! The plugin's tests. They are one binary, since each binary links all of Bevy.

mod allocation;
mod avian;
mod balls;
mod cloth;
mod colliders;
mod control;
mod determinism;
mod docs;
mod drafts;
mod drawing;
mod edits;
mod emission;
mod entities;
mod fields;
mod files;
mod forces;
mod game_scenes;
mod gpu;
mod harness;
mod inspector;
mod limits;
#[path = "../../crates/motes_studio/src/offscreen.rs"]
mod offscreen;
mod parameters;
mod physics_scenes;
mod pictures;
mod playback;
mod poses;
mod properties;
mod reload;
mod runner;
mod scenes;
mod shapes;
mod soak;
mod springs;
mod sub_emitters;
