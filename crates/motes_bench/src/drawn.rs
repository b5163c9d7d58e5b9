//! The fountains of `fountain.rs`, drawn as small squares.

use bevy::prelude::*;
use bevy_motes::{Backend, BackendStatus, DrawStats, MotesPlugin};

use crate::{
    fountain::{COLORS, DRAG, Fountains, GRAVITY, LIFE, SIZES, SPEED, WARM_UP},
    frame::{Job, Scope, WholeFrame},
    measure::Side,
};

/// About two pixels.
const SIZE: f32 = 0.1;

/// On the CPU they are additive, and on the GPU blended, as Hanabi's are.
pub fn motes(
    plugin: MotesPlugin,
    fountains: Fountains,
    backend: Backend,
    row: String,
    scope: Scope,
) -> Box<dyn Side> {
    let emitters = fountains.places().map(|place| (fountains.emitter(), place));
    draw(plugin, emitters, backend, row, scope)
}

/// One emitter that covers the same pixels as they all do.
pub fn motes_as_one(
    plugin: MotesPlugin,
    Fountains { count, live }: Fountains,
    row: String,
) -> Box<dyn Side> {
    use bevy_motes::prelude::*;
    let one = Fountains { count: 1, live: count * live }.emitter();
    // A wide cone would tie each heading to a place, so a system moves the newborn instead.
    let places: Vec<Transform> = Fountains { count, live }.places().collect();
    let spread = move |mut pool: Single<&mut Particles>| {
        let mut columns = pool.columns_mut();
        let elders = columns.age.iter().rposition(|&age| age > 0.0).map_or(0, |last| last + 1);
        for index in elders..columns.len() {
            columns.set_position(
                index,
                places[columns.key[index] as usize % places.len()].translation,
            );
        }
    };
    let plugins = (plugin, move |app: &mut App| {
        app.add_systems(
            MotesStep,
            spread.clone().after(MotesSystems::Spawn).before(MotesSystems::Force),
        );
    });
    draw(plugins, [(one, Transform::IDENTITY)].into_iter(), Backend::Cpu, row, Scope::Frame)
}

fn draw<M>(
    plugins: impl bevy::app::Plugins<M>,
    emitters: impl Iterator<Item = (bevy_motes::Emitter, Transform)>,
    backend: Backend,
    row: String,
    scope: Scope,
) -> Box<dyn Side> {
    use bevy_motes::prelude::*;
    let blend = if backend == Backend::Cpu { Blend::Add } else { Blend::Alpha };
    let look = Billboard { shape: SpriteShape::Square, blend, ..default() };
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugins).world_mut();
        for (emitter, place) in emitters {
            world.spawn((Emitter { size: SIZE.into(), ..emitter }, look.clone(), backend, place));
        }
    };
    let job = Job {
        name: "bevy_motes",
        row,
        setup,
        has_started: |world| world.query::<&Playback>().iter(world).all(Playback::has_started),
        evidence: |world| {
            let calls = world.resource::<DrawStats>().draw_calls;
            let mut pools = world.query::<(&Particles, &BackendStatus)>();
            assert!(pools.iter(world).all(|(_, status)| status.fallback().is_none()));
            let live: usize = pools.iter(world).map(|(pool, _)| pool.live()).sum();
            format!("{live} live, {calls} draw calls")
        },
    };
    Box::new(WholeFrame::new(job, scope, WARM_UP))
}

pub fn hanabi(fountains: Fountains, row: String, scope: Scope) -> Box<dyn Side> {
    use bevy_hanabi::prelude::*;
    let setup = |app: &mut App| {
        let world = app.add_plugins(HanabiPlugin).world_mut();
        let handle = world.add_asset(hanabi_effect(fountains.live as f32));
        for (seed, place) in (1u32..).zip(fountains.places()) {
            let prng_seed = Some(seed.wrapping_mul(0x9e37_79b9));
            world.spawn((
                ParticleEffect { prng_seed, ..ParticleEffect::new(handle.clone()) },
                place,
            ));
        }
    };
    let job = Job {
        name: "bevy_hanabi",
        row,
        setup,
        has_started: |_| true,
        evidence: |_| "no count comes back".into(),
    };
    Box::new(WholeFrame::new(job, scope, WARM_UP))
}

fn hanabi_effect(live: f32) -> bevy_hanabi::EffectAsset {
    use bevy_hanabi::{Gradient, prelude::*};
    let writer = ExprWriter::new();
    let between = |low: f32, high: f32| writer.lit(low).uniform(writer.lit(high));
    let (up, around) =
        (between(15f32.to_radians().cos(), 1.0), between(0.0, std::f32::consts::TAU));
    let outward = (writer.lit(1.0) - up.clone() * up.clone()).sqrt();
    let heading = (outward.clone() * around.clone().cos()).vec3(up, outward * around.sin());
    let set = |attribute, value: WriterExpr| SetAttributeModifier::new(attribute, value.expr());
    let births = [
        set(Attribute::POSITION, writer.lit(Vec3::ZERO)),
        set(Attribute::VELOCITY, heading * between(0.8 * SPEED, 1.2 * SPEED)),
        set(Attribute::AGE, writer.lit(0.0)),
        set(Attribute::LIFETIME, between(0.9 * LIFE, 1.1 * LIFE)),
    ];
    let gravity = AccelModifier::new(writer.lit(Vec3::NEG_Y * GRAVITY).expr());
    let drag = LinearDragModifier::new(writer.lit(DRAG).expr());
    let [small, large] = [SIZES[1], SIZES[0]].map(|factor| Vec3::splat(factor * SIZE));
    // Its cost follows its capacity, so that is as small as holds them all.
    let effect = EffectAsset::new(
        (1.1 * live) as u32,
        SpawnerSettings::rate((live / LIFE).into()),
        writer.finish(),
    );
    (births.into_iter().fold(effect, EffectAsset::init))
        .with_simulation_condition(SimulationCondition::Always)
        .update(gravity)
        .update(drag)
        .render(ColorOverLifetimeModifier::new(Gradient::linear(
            COLORS[0].to_vec4(),
            COLORS[1].to_vec4(),
        )))
        .render(SizeOverLifetimeModifier {
            gradient: Gradient::linear(large, small),
            screen_space_size: false,
        })
        .render(OrientModifier::new(OrientMode::ParallelCameraDepthPlane))
}
