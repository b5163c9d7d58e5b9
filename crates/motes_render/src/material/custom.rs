//! A game's own `shade` function, as a fragment shader.

use bevy::{asset::uuid::Uuid, prelude::*};
use motes_core::shader::Wgsl;

/// A custom shader whose asset exists. It is known by the fingerprint of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CustomShader(u64);

impl CustomShader {
    /// Finds or adds the asset, or returns `None` if `wgsl` is empty. The asset is never removed,
    /// since Bevy never frees a pipeline.
    pub fn add(wgsl: &Wgsl, shaders: &mut ResMut<Assets<Shader>>) -> Option<Self> {
        let custom = Self(wgsl.fingerprint()?);
        if !shaders.contains(&custom.handle()) {
            // The game's text comes first, so that an error's line is a line of its file.
            let text = [wgsl.source()?, Wgsl::PRELUDE, include_str!("fragment.wgsl")].join("\n");
            let name = format!("{} ({:x})", wgsl.path().unwrap_or("shader"), custom.0);
            shaders.insert(&custom.handle(), Shader::from_wgsl(text, name)).ok()?;
        }
        Some(custom)
    }

    pub fn handle(self) -> Handle<Shader> {
        Uuid::from_u64_pair(u64::from_be_bytes(*b"motes fs"), self.0).into()
    }
}
