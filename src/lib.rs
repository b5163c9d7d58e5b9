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
//! | Tint, scale or thin one instance | [`EffectModifiers`] |
//! | Play one effect at many places | [`EffectBurst`] |
//! | Leave a trail that outlives its owner | [`Follows`] |
//! | Move every particle with a floating origin | [`ShiftParticles`] |
//! | Simulate millions on the GPU | [`Backend`], [`BackendStatus`] |
//! | Cap and measure the cost | [`MotesSettings::budget`], [`MotesDiagnosticsPlugin`] |
//! | Make an effect with no file | [`Emitter`], with a [`Billboard`], a [`Solid`] or a [`Ribbon`] |
//! | Give such an effect parameters, or write it to a file | [`Effect::bind`], [`Effect::to_text`] |
//! | Vary a setting by a range, a curve or a formula | [`vary`], [`Effect::drive`] |
//! | Home in on an entity, and hear of arrivals | [`Anchors`], [`force::Seek`], [`ParticleDied`] |
//! | Push every effect in a place | [`ForceField`], [`MotesLayers`] |
//! | Stop particles, and hear of hits | [`ParticleCollider`], [`Collision`], [`ParticleHit`] |
//! | Join particles, or hang a cloth | [`Spring`], [`Cloth`], [`Anchors`] |
//! | Write a force or a rule of your own | [`MotesStep`], [`MotesSystems`], [`Particles`] |
//! | Give particles lights or gameplay components | [`Particle`], [`Storage::Entities`] |
//!
//! # Features
//!
//! - `render` (default): drawing. Without it there is no renderer in the dependency tree.
//! - `gpu` (default): simulates effects with [`Backend::Gpu`] in compute passes.
//! - `hot_reload` (default): reloads an effect when its file, or a picture or shader in it, is saved.
//! - `inspector`: `MotesInspectorPlugin`, which edits and saves the running effects.
//! - `avian3d`: avian's colliders stop particles and cloth.
//! - `scenes`: embeds the demo scenes.
//!
//! # Stability
//!
//! What is documented here is stable, and so is version 1 of the effect file. The `motes_*` crates
//! and hidden items are internal. Settings may gain fields, so build them with `..default()`.

mod diagnostics;
#[cfg(feature = "scenes")]
pub mod scenes;

use bevy::prelude::{App, Plugin};
pub use diagnostics::MotesDiagnosticsPlugin;
pub use motes_core::effect::{
    Air, Align, Backend, Billboard, BirthColor, Blend, BodyCollider, BoneChain, Burst, Capsule,
    CharacterMesh, Cloth, ClothGrid, ClothLook, ClothMass, ClothShape, ClothSurface, ColliderShape,
    Collision, Dab, Disc, Distortion, DrawOrder, Effect, EffectCloth, EffectCollider,
    EffectEmitter, EffectForceField, EffectStructure, Emitter, Erosion, Facing, FieldShape,
    Flipbook, Force, ForceField, FrameRate, Hues, Inheritance, KeepAlive, Kill, KillSphere, Lights,
    Look, MapSource, Mask, Mass, MeshData, MotesLayers, Motion, NamedParticle, OverLife, Parameter,
    ParameterKind, Parameters, Parent, ParticleCollider, ParticleLights, Pin, PixelRect, Placement,
    Preview, Print, Priority, Reach, Region, Response, RestLength, Ribbon, RibbonNoise, RibbonUv,
    Rope, Selection, Shading, Shape, Skinning, Solid, SolidShape, Space, SpringLook, SpringSet,
    SpringSettings, SpriteShape, Storage, Structure, TextureFilter, Thinning, TriangleMesh, Value,
    Value3, WhenUnseen, force, motion, preview, shape,
};
pub use motes_core::{
    file::Bindable,
    format::{EffectError, EffectWarning, PictureError, Problem, WgslError},
    particles::{AttributeValues, Columns, ColumnsMut, DeathCause, Particles, Rgba8, Tally},
    picture::Picture,
    shader::Wgsl,
    simd::SimdLevel,
};

/// What a setting can be in place of a constant: a range, a curve, a gradient or a formula. See
/// [`Effect::drive`] and [`Emitter::drivers`].
pub mod vary {
    pub use motes_core::{
        formula::Formula,
        vary::{
            ColorMix, Curve, CustomAttribute, CustomAttributes, Drivers, Ease, Gradient, Key, Over,
            Varying,
        },
    };
}

pub use motes_ecs::{
    Anchors, BackendStatus, EffectAsset, EffectBurst, EffectFinished, EffectInstance,
    EffectModifiers, EffectParameters, EffectPart, EffectParts, EmittedBy, FallbackReason, Follows,
    Grab, MotesSettings, MotesStep, MotesSystems, MotesUpdate, Particle, ParticleDied,
    ParticleEffect, ParticleHit, ParticleSource, PlayState, Playback, PoolStep, ShiftParticles,
    Spring, SpringBroke, Teleported, WhenFinished,
};
#[cfg(feature = "gpu")]
pub use motes_gpu::{GpuStats, read_particles};
#[cfg(feature = "inspector")]
pub use motes_inspector::{
    GizmoMode, Importer, Inspector, InspectorLayout, MotesInspectorPlugin, inspector_ui,
};
#[cfg(feature = "models")]
pub use motes_models::{FittedBody, ModelCollider, ShapeMesh};
#[cfg(feature = "render")]
pub use motes_render::{
    DrawStats, EmitterMaterial, FieldTexture, OwnMaterial, ParticleAtlas, ParticleBounds,
    ParticleMaterial, ParticleMaterialPlugin, ParticleMesh, ParticleTexture, map_image, solid_mesh,
};

/// What most games use. Shapes and forces stay in their modules, as `shape::Cone` and
/// `force::Gravity`, since Bevy and physics engines have the same names.
pub mod prelude {
    #[cfg(feature = "models")]
    pub use crate::ModelCollider;
    #[cfg(feature = "inspector")]
    pub use crate::MotesInspectorPlugin;
    pub use crate::{
        Anchors, Backend, Billboard, Blend, Cloth, ClothSurface, ColliderShape, Collision,
        EffectAsset, EffectBurst, EffectFinished, EffectModifiers, EffectParameters, EmittedBy,
        Emitter, Follows, Force, ForceField, MotesLayers, MotesPlugin, MotesStep, MotesSystems,
        OverLife, Particle, ParticleCollider, ParticleDied, ParticleEffect, ParticleHit, Particles,
        Playback, PoolStep, Ribbon, Solid, SolidShape, Spring, SpringBroke, SpringLook,
        SpriteShape, Teleported, force, shape,
    };
}

/// Simulates effects, and draws them if the app has a renderer. It runs under `MinimalPlugins`.
#[derive(Debug, Default)]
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

    /// Keeps at most so many particles alive: see [`MotesSettings::budget`].
    pub fn with_budget(mut self, budget: usize) -> Self {
        self.settings.budget = budget;
        self
    }
}

impl Plugin for MotesPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(motes_ecs::SimulationPlugin { settings: self.settings.clone() });
        #[cfg(feature = "models")]
        app.add_plugins(motes_models::ModelsPlugin);
        #[cfg(feature = "render")]
        app.add_plugins(motes_render::DrawingPlugin);
        #[cfg(feature = "gpu")]
        app.add_plugins(motes_gpu::GpuPlugin);
        #[cfg(any(feature = "avian2d", feature = "avian3d"))]
        app.add_plugins(motes_avian::AvianCollidersPlugin);
    }
}

/// Compiles the manual's samples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/characters.md")]
#[doc = include_str!("../docs/code.md")]
#[doc = include_str!("../docs/faq.md")]
#[doc = include_str!("../docs/gpu.md")]
#[doc = include_str!("../docs/looks.md")]
#[doc = include_str!("../docs/inspector.md")]
#[doc = include_str!("../docs/tutorial.md")]
#[doc = include_str!("../docs/physics.md")]
#[doc = include_str!("../docs/values.md")]
struct Manual;
