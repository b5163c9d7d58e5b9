//! Particles, colliding balls, springs and cloth for Bevy.
//!
//! Add [`MotesPlugin`], and spawn a [`ParticleEffect`]. Saving its file changes it as it plays.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_motes::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, MotesPlugin::default()))
//!     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
//!         commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 1.0, 8.0)));
//!         commands.spawn(ParticleEffect(assets.load("effects/sparks.effect.ron")));
//!     })
//!     .run();
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Play, pause, seed or despawn an effect | [`Playback`], [`EffectFinished`] |
//! | Set a file's parameters from code | [`EffectParameters`] |
//! | Make an effect with no file | [`Emitter`], with a [`Billboard`] or a [`Solid`] |
//! | Push every effect in a place | [`ForceField`], [`MotesLayers`] |
//! | Stop particles, and hear of hits | [`ParticleCollider`], [`Collision`], [`ParticleHit`] |
//! | Join particles, or hang a cloth | [`Spring`], [`Cloth`], [`Anchors`] |
//! | Write a force or a rule of your own | [`MotesStep`], [`MotesSystems`], [`Particles`] |
//! | Give particles lights or gameplay components | [`Particle`], [`Storage::Entities`] |
//!
//! # Features
//!
//! - `render` (default): drawing. Without it there is no renderer in the dependency tree.
//! - `hot_reload` (default): reloads an effect when its file, or a picture in it, is saved.
//! - `scenes`: embeds the demo scenes.

#[cfg(feature = "scenes")]
pub mod scenes;

use bevy::prelude::{App, Plugin};
pub use motes_core::{
    Columns, ColumnsMut, EffectError, Particles, Picture, PictureError, Problem, Rgba8, SimdLevel,
    Tally, effect::*,
};
pub use motes_ecs::{
    Anchors, EffectAsset, EffectFinished, EffectInstance, EffectParameters, EffectPart,
    EffectParts, EmittedBy, Grab, MotesSettings, MotesStep, MotesSystems, MotesUpdate, Particle,
    ParticleDied, ParticleEffect, ParticleHit, ParticleSource, PlayState, Playback, PoolStep,
    Spring, SpringBroke, Teleported, WhenFinished,
};
#[cfg(feature = "render")]
pub use motes_render::{
    DrawStats, OwnMaterial, ParticleBounds, ParticleMesh, ParticleTexture, ShapeMesh,
};

/// What most games use. Shapes and forces stay in their modules, as `shape::Cone` and
/// `force::Gravity`, since Bevy and physics engines have the same names.
pub mod prelude {
    pub use crate::{
        Anchors, Billboard, Blend, Cloth, ClothSurface, ColliderShape, Collision, EffectAsset,
        EffectFinished, EffectParameters, EmittedBy, Emitter, Force, ForceField, MotesLayers,
        MotesPlugin, MotesStep, MotesSystems, OverLife, Particle, ParticleCollider, ParticleDied,
        ParticleEffect, ParticleHit, Particles, Playback, PoolStep, Solid, SolidShape, Spring,
        SpringBroke, SpringLook, SpriteShape, Teleported, force, shape,
    };
}

/// Simulates effects, and draws them if the app has a renderer. It runs under `MinimalPlugins`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MotesPlugin {
    /// The settings to start with. They become the [`MotesSettings`] resource.
    pub settings: MotesSettings,
}

impl MotesPlugin {
    /// Takes `step_rate` steps a second, in place of 60.
    pub fn with_step_rate(mut self, step_rate: u32) -> Self {
        self.settings.step_rate = step_rate;
        self
    }
}

impl Plugin for MotesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(motes_ecs::SimulationPlugin { settings: self.settings.clone() });
        #[cfg(feature = "render")]
        app.add_plugins(motes_render::DrawingPlugin);
    }
}

/// Compiles the manual's samples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/code.md")]
#[doc = include_str!("../docs/physics.md")]
struct Manual;
