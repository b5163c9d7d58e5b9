//! The demo scenes, embedded in the program.

use std::io;

use crate::{EffectAsset, EffectError};

/// A demo scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scene {
    name: &'static str,
    group: &'static str,
    text: &'static str,
}

macro_rules! scenes {
    ($($group:literal: [$($name:literal),+],)+) => {
        &[$($(Scene {
            name: $name,
            group: $group,
            text: include_str!(concat!("../assets/effects/", $name, ".effect.ron")),
        },)+)+]
    };
}

macro_rules! files {
    ($($path:literal),+ $(,)?) => {
        &[$(($path, include_bytes!(concat!("../assets/effects/", $path)))),+]
    };
}

const SCENES: &[Scene] = scenes! {
    "Game effects": ["campfire", "fireworks", "magic-missile", "impact", "explosion", "slash", "lightning", "aura", "coins", "dissolve", "sparks", "pixel-dust"],
    "Places and weather": ["rain", "storm", "leaves", "waterfall", "heat-haze"],
    "Cloth and springs": ["flag", "knight", "cape", "trampoline", "cloth", "bridge"],
    "Balls": ["ball-pit", "metal-balls", "ball-collisions", "fountain"],
    "Studies": ["galaxy", "attractor", "smoke-painting", "smoke", "drops", "fireflies", "wanderers", "billboard"],
};

const FILES: &[(&str, &[u8])] = files![
    "models/cloister.glb",
    "models/knight.glb",
    "pictures/banner.png",
    "pictures/bark.png",
    "pictures/lake.png",
    "pictures/leaves.png",
    "pictures/puff.png",
    "pictures/runner.png",
    "pictures/stone.png",
    "pictures/streaks.png",
    "pictures/swoosh.png",
    "shaders/arcane.wgsl"
];

impl Scene {
    /// Every scene, group by group.
    pub fn all() -> &'static [Self] {
        SCENES
    }

    /// The scene called `name`.
    pub fn named(name: &str) -> Option<Self> {
        SCENES.iter().copied().find(|scene| scene.name == name)
    }

    /// A picture, a model or a shader that scenes use, by the path that their files give.
    pub fn file(path: &str) -> io::Result<&'static [u8]> {
        let found = FILES.iter().find(|(own, _)| *own == path);
        found.map(|(_, bytes)| *bytes).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Its name, such as `fountain`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The heading that a gallery lists it under, such as `Balls`.
    pub fn group(&self) -> &'static str {
        self.group
    }

    /// The text of its effect file.
    pub fn text(&self) -> &'static str {
        self.text
    }

    /// Reads it, ready to add to `Assets<EffectAsset>`.
    pub fn load(&self) -> Result<EffectAsset, EffectError> {
        EffectAsset::from_bytes(self.name, self.text.as_bytes(), |path| {
            Self::file(path).map(Vec::from)
        })
    }
}
