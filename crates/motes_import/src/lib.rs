//! Turns the effects of other tools into effect files for [`bevy_motes`].
//!
//! | Files | From |
//! |---|---|
//! | `.tscn`, `.tres` | Godot 4 |
//! | `.plist`, `.pex` | Particle Designer, cocos2d and Starling |
//! | `.ron` | bevy_enoki |
//!
//! ```no_run
//! # fn main() -> Result<(), motes_import::ImportError> {
//! for effect in motes_import::import("game/fire.tscn".as_ref(), "assets".as_ref(), None)? {
//!     println!("{} has {} emitters", effect.file.display(), effect.emitters.len());
//! }
//! # Ok(())
//! # }
//! ```

mod amount;
mod colors;
mod convert;
mod designer;
mod draft;
mod enoki;
mod error;
mod framing;
mod glb;
mod godot;
mod output;
mod project;
mod report;

#[doc(hidden)]
pub use godot::check_syntax;

pub use self::{
    convert::{ImportedEffect, for_inspector, import},
    error::{Cause, ImportError},
    report::Report,
};
