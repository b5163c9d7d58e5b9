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
mod emission;
mod entities;
mod fields;
mod files;
mod forces;
mod game_scenes;
mod gpu;
mod harness;
mod inspector;
#[path = "../../crates/motes_studio/src/offscreen.rs"]
mod offscreen;
mod physics_scenes;
mod playback;
mod reload;
mod scenes;
mod shapes;
mod springs;
mod sub_emitters;
