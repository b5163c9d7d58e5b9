//! A game's own `shade` and `move_vertex` functions, as a shader.

use std::hash::BuildHasher;

use bevy::{asset::uuid::Uuid, platform::hash::FixedHasher, prelude::*};
use motes_core::shader::{ShaderUses, Wgsl};

/// A custom shader whose asset exists. It is known by the fingerprint of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CustomShader {
    fingerprint: u64,
    pub uses: ShaderUses,
}

impl CustomShader {
    /// Finds or adds the asset, or returns `None` if `wgsl` is empty. `vertex` is the look's entry point, which
    /// a shader that moves vertices takes in. The asset is never removed, since Bevy never frees a pipeline.
    pub fn add(wgsl: &Wgsl, vertex: &str, shaders: &mut ResMut<Assets<Shader>>) -> Option<Self> {
        let uses = wgsl.uses();
        let vertex = if uses.move_vertex { vertex } else { "" };
        let custom =
            Self { fingerprint: FixedHasher.hash_one((wgsl.fingerprint()?, vertex)), uses };
        if !shaders.contains(&custom.handle()) {
            // The game's text comes first, so that an error's line is a line of its file.
            let text =
                [wgsl.source()?, Wgsl::PRELUDE, include_str!("fragment.wgsl"), vertex].join("\n");
            let name = format!("{} ({:x})", wgsl.path().unwrap_or("shader"), custom.fingerprint);
            shaders.insert(&custom.handle(), Shader::from_wgsl(text, name)).ok()?;
        }
        Some(custom)
    }

    pub fn handle(self) -> Handle<Shader> {
        Uuid::from_u64_pair(u64::from_be_bytes(*b"motes fs"), self.fingerprint).into()
    }
}
