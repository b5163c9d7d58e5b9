//! The public names work from outside the crate. These tests fail by not compiling.

use bevy::utils::default;

#[test]
fn every_settings_type_is_built_with_default() {
    use bevy_motes::*;

    macro_rules! each {
        ($($name:ty),+ $(,)?) => {$({
            type Settings = $name;
            let built = Settings { ..default() };
            assert_eq!(format!("{built:?}"), format!("{:?}", Settings::default()));
        })+};
    }
    each!(
        Billboard,
        Disc,
        Cloth,
        ClothGrid,
        Rope,
        Pin,
        Air,
        ClothSurface,
        Collision,
        ParticleCollider,
        Capsule,
        Hues,
        Emitter,
        Burst,
        KeepAlive,
        Thinning,
        Region,
        KillSphere,
        Flipbook,
        ForceField,
        ParticleLights,
        MeshData,
        motion::Turn,
        motion::Swing,
        motion::Path,
        motion::Keyframe,
        Inheritance,
        Placement,
        EffectEmitter,
        EffectCloth,
        EffectStructure,
        EffectForceField,
        EffectCollider,
        preview::Preview,
        preview::Orbit,
        preview::Flat,
        preview::Sun,
        preview::Grid,
        preview::Floor,
        preview::Body,
        preview::Stroke,
        Ribbon,
        Effect,
        shape::Line,
        shape::Circle,
        shape::Cuboid,
        shape::Lattice,
        shape::Sphere,
        shape::Cone,
        shape::Cells,
        Solid,
        Structure,
        NamedParticle,
        SpringSet,
        SpringSettings,
        SpringLook,
        force::Attractor,
        force::Damping,
        force::Drag,
        force::Gravity,
        force::Ripple,
        force::Noise,
        force::VectorField,
        force::Vortex,
        force::Wander,
        force::Wind,
        Value3,
        Parameter,
        EffectModifiers,
        Particle,
        MotesSettings,
        MotesPlugin,
        MotesInspectorPlugin,
    );
}

/// A name that two of the preludes have is ambiguous where it is used.
#[test]
fn the_prelude_shares_no_name_with_bevys_or_avians() {
    macro_rules! each {
        ($($name:ident),+ $(,)?) => {{
            #[allow(unused_imports, reason = "they are here to collide")]
            mod all {
                use avian3d::prelude::*;
                use bevy::prelude::*;
                use bevy_motes::prelude::*;
                mod used {
                    $(use super::$name as _;)+
                }
            }
            [$(stringify!($name)),+]
        }};
    }
    let tried = each!(
        MotesInspectorPlugin,
        Anchors,
        Backend,
        Billboard,
        Blend,
        Cloth,
        ClothSurface,
        ColliderShape,
        Collision,
        EffectAsset,
        EffectBurst,
        EffectFinished,
        EffectModifiers,
        EffectParameters,
        EmittedBy,
        Emitter,
        Follows,
        Force,
        ForceField,
        ModelCollider,
        MotesLayers,
        MotesPlugin,
        MotesStep,
        MotesSystems,
        OverLife,
        Particle,
        ParticleCollider,
        ParticleDied,
        ParticleEffect,
        ParticleHit,
        Particles,
        Playback,
        PoolStep,
        Ribbon,
        Solid,
        SolidShape,
        Spring,
        SpringBroke,
        SpringLook,
        SpriteShape,
        Teleported,
        force,
        shape,
    );

    let source = include_str!("../../../src/lib.rs");
    let prelude = source.split("pub mod prelude {").nth(1).unwrap().split("\n}").next().unwrap();
    let lists = prelude.split("pub use crate::").skip(1).map(|it| it.split(';').next().unwrap());
    for name in lists.flat_map(|list| list.split(|c: char| !c.is_alphanumeric())) {
        assert!(name.is_empty() || tried.contains(&name), "add {name} to this test");
    }
}
