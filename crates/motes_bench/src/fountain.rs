//! A steady fountain: life about 2 s (±10%), gravity, drag, and size and colour over life.

use bevy::prelude::*;

use crate::{app::MainWorld, measure::Side};

const LIVE: f32 = 1_000_000.0;
const LIFE: f32 = 2.0;
const RATE: f32 = LIVE / LIFE;
const SPEED: f32 = 10.0;
const GRAVITY: f32 = 9.81;
const DRAG: f32 = 0.3;
const COLORS: [LinearRgba; 2] =
    [LinearRgba::new(1.0, 0.6, 0.2, 1.0), LinearRgba::new(1.0, 0.0, 0.0, 0.0)];
const SIZES: [f32; 2] = [1.0, 0.2];
const WARM_UP: f32 = 1.5 * LIFE;

pub fn motes() -> Box<dyn Side> {
    use bevy_motes::prelude::*;
    let emitter = Emitter {
        rate: RATE,
        capacity: 2 * LIVE as u32,
        lifetime: (0.9 * LIFE..1.1 * LIFE).into(),
        shape: shape::Cone { angle: 15.0, ..default() }.into(),
        speed: (0.8 * SPEED..1.2 * SPEED).into(),
        size_over_life: OverLife::linear(SIZES[0], SIZES[1]),
        color_over_life: OverLife::linear(COLORS[0].into(), COLORS[1].into()),
        forces: vec![
            force::Gravity { acceleration: Vec3::NEG_Y * GRAVITY }.into(),
            force::Drag { rate: DRAG }.into(),
        ],
        ..default()
    };
    let setup = |app: &mut App| {
        app.add_plugins(MotesPlugin::default()).world_mut().spawn((emitter, Billboard::default()));
    };
    Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| {
        let world = app.world_mut();
        let pool = world.query::<&Particles>().single(world).expect("there is one emitter");
        let bytes = pool.memory() as f32 / pool.len() as f32;
        format!("{} live, {bytes:.1} bytes each, hash {:016x}", pool.len(), pool.state_hash())
    }))
}

pub fn enoki() -> Box<dyn Side> {
    use bevy_enoki::prelude::*;
    let effect = Particle2dEffect {
        // The seconds between batches. Just under a frame gives one batch every frame.
        spawn_rate: 0.016,
        spawn_amount: (RATE / 60.0) as u32,
        lifetime: Rval(LIFE, 0.1),
        linear_speed: Some(Rval(SPEED, 0.2)),
        direction: Some(Rval(Vec2::Y, 0.1)),
        gravity_direction: Some(Rval(Vec2::NEG_Y, 0.0)),
        gravity_speed: Some(Rval(GRAVITY, 0.0)),
        linear_damp: Some(Rval(DRAG, 0.0)),
        scale_curve: Some(
            MultiCurve::new().with_point(SIZES[0], 0.0, None).with_point(SIZES[1], 1.0, None),
        ),
        color_curve: Some(
            MultiCurve::new().with_point(COLORS[0], 0.0, None).with_point(COLORS[1], 1.0, None),
        ),
        ..default()
    };
    let setup = |app: &mut App| {
        let world = app.add_plugins(EnokiPlugin).world_mut();
        let handle = world.resource_mut::<Assets<Particle2dEffect>>().add(effect);
        world.spawn((ParticleSpawner::default(), ParticleEffectHandle(handle)));
    };
    Box::new(MainWorld::new("bevy_enoki", WARM_UP, setup, |app| {
        let world = app.world_mut();
        format!(
            "{} live",
            world.query::<&ParticleStore>().iter(world).map(ParticleStore::len).sum::<usize>()
        )
    }))
}

pub fn firework() -> Box<dyn Side> {
    use bevy_firework::{core::*, curve::*, plugin::ParticleSystemPlugin};
    use bevy_utilitarian::prelude::{RandF32, RandVec3};
    let spawner = ParticleSpawner {
        particle_settings: vec![ParticleSettings {
            lifetime: RandF32 { min: 0.9 * LIFE, max: 1.1 * LIFE },
            scale_curve: FireworkCurve::even_samples(SIZES),
            base_color: FireworkGradient::even_samples(COLORS),
            acceleration: Vec3::NEG_Y * GRAVITY,
            linear_drag: DRAG,
            ..default()
        }],
        emission_settings: vec![EmissionSettings {
            emission_pacing: EmissionPacing::rate(RATE),
            initial_velocity: RandVec3 {
                magnitude: RandF32 { min: 0.8 * SPEED, max: 1.2 * SPEED },
                direction: Vec3::Y,
                spread: 15f32.to_radians(),
            },
            ..default()
        }],
        ..default()
    };
    let setup = |app: &mut App| {
        _ = app.add_plugins(ParticleSystemPlugin::default()).world_mut().spawn(spawner)
    };
    Box::new(MainWorld::new("bevy_firework", WARM_UP, setup, |app| {
        let world = app.world_mut();
        let mut spawners = world.query::<&ParticleSpawnerData>();
        format!(
            "{} live",
            spawners.iter(world).flat_map(|data| &data.particles).map(Vec::len).sum::<usize>()
        )
    }))
}
