//! Particle Designer's effects, as cocos2d plays a `.plist` and Starling a `.pex`.

mod emitter;
mod look;
mod settings;

pub(crate) use self::{emitter::convert, settings::Dialect};
