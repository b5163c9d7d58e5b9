//! Plays an effect, to find a preview that frames it.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_motes::{
    Blend, Effect, Look, Preview,
    prelude::*,
    preview::{Flat, Orbit, Viewpoint},
};

use crate::{draft::Dimensions, error::Result};

/// About so many particles are enough to measure.
const SAMPLE: f32 = 2000.0;
const MAX_SECONDS: f32 = 12.0;
const LOOKS: u32 = 30;

/// A particle, as it is drawn at some moment.
struct Blob {
    center: Vec3,
    radius: f32,
    alpha: f32,
}

/// To two figures.
fn rough(number: f32) -> f32 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

pub(crate) fn preview_of(effect: &Effect, dimensions: Dimensions) -> Result<Preview> {
    let moments = play(effect)?;
    // The picture is taken when there is most to see: the more particles, and the farther they have spread.
    let interest = |blobs: &[Blob]| {
        let center = blobs.iter().map(|it| it.center).sum::<Vec3>() / blobs.len() as f32;
        blobs
            .iter()
            .map(|it| it.alpha * it.radius.sqrt() * (it.radius + it.center.distance(center)).sqrt())
            .sum::<f32>()
    };
    let best = moments.iter().max_by(|a, b| interest(&a.1).total_cmp(&interest(&b.1)));
    let moment = best.map_or(1.0, |it| it.0);
    let (usual, then) =
        (bounds(moments.iter().flat_map(|it| &it.1)), bounds(best.iter().flat_map(|it| &it.1)));
    let [low, high] = usual
        .into_iter()
        .chain(then)
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .unwrap_or([Vec3::NEG_ONE, Vec3::ONE]);
    let size = (high - low).clamp(Vec3::splat(0.01), Vec3::splat(1e7));
    let unit = 10f32.powi(size.max_element().log10().floor() as i32 - 1);
    let center = low
        .midpoint(high)
        .map(|it| crate::amount::short((it / unit).round() * unit))
        .clamp(Vec3::splat(-1e8), Vec3::splat(1e8));
    let camera = match dimensions {
        Dimensions::Two => {
            Viewpoint::Flat(Flat { size: (1.3 * size.xy()).map(rough), center: center.xy() })
        }
        Dimensions::Three => {
            let distance = rough(1.6 * size.y.max(0.7 * size.x).max(0.5 * size.z) + 0.5 * size.z);
            Viewpoint::Orbit(Orbit { distance, target: center, ..default() })
        }
    };
    let mut preview = Preview { camera, moment, ..default() };
    // Smoke and ash are not seen against the dark.
    if effect.emitters.iter().all(|part| blend_of(&part.look) != Some(Blend::Add)) {
        preview.background = Srgba::rgb_u8(0x40, 0x46, 0x54).into();
    }
    Ok(preview)
}

/// The corners of a box round all but the farthest few of those that can be seen.
fn bounds<'a>(blobs: impl Iterator<Item = &'a Blob>) -> Option<[Vec3; 2]> {
    let seen: Vec<_> = blobs.filter(|it| it.alpha > 0.05 && it.center.is_finite()).collect();
    let edge = |side: f32, axis: usize| {
        let mut edges: Vec<_> = seen.iter().map(|it| side * it.center[axis] + it.radius).collect();
        edges.sort_by(f32::total_cmp);
        side * edges[edges.len() * 98 / 100]
    };
    (!seen.is_empty())
        .then(|| [-1.0, 1.0].map(|side| Vec3::from_array([0, 1, 2].map(|axis| edge(side, axis)))))
}

fn blend_of(look: &Look) -> Option<Blend> {
    match look {
        Look::Billboard(sprite) => Some(sprite.blend),
        Look::Solid(solid) => Some(solid.blend),
        Look::Ribbon(ribbon) => Some(ribbon.blend),
        _ => None,
    }
}

/// The particles at some moments of its first lives.
fn play(effect: &Effect) -> Result<Vec<(f32, Vec<Blob>)>> {
    let (mut sample, mut seconds, mut count) = (effect.clone(), 0.0, 0.0);
    let mut longest: f32 = 0.0;
    for part in &effect.emitters {
        let Emitter {
            rate, bursts, keep_alive, delay, lifetime, looping, duration, loop_gap, ..
        } = &part.emitter;
        let life = lifetime.most().max(0.02);
        let loops = if *looping { life / (duration + loop_gap) + 1.0 } else { 1.0 };
        count += rate * life
            + keep_alive.count as f32
            + loops * bursts.iter().map(|it| it.count as f32).sum::<f32>();
        longest = longest.max(delay + life);
        seconds += if part.parent == default() { 0.0 } else { life };
    }
    let seconds = (seconds + 1.5 * longest).min(MAX_SECONDS);
    sample.emission = (SAMPLE / count).min(1.0);
    sample
        .emitters
        .iter_mut()
        .for_each(|part| part.emitter.capacity = part.emitter.capacity.min(5 * SAMPLE as u32));

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, MotesPlugin::default())).finish();
    app.cleanup();
    let world = app.world_mut();
    world.resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    world.resource_mut::<bevy_motes::MotesSettings>().max_steps_per_frame = u32::MAX;
    let handle = world.resource_mut::<Assets<EffectAsset>>().add(EffectAsset::new(sample)?);
    let root = world.spawn(ParticleEffect(handle)).id();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    while app.world().get::<Playback>(root).is_none_or(|it| !it.has_started()) {
        app.update();
    }
    app.update();

    // Each moment is a round number.
    let step = (seconds / LOOKS as f32 / 0.05).ceil().max(1.0) * 0.05;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(step)));
    let look = |nth: u32| {
        app.update();
        (crate::amount::short(nth as f32 * step), blobs_in(app.world_mut()))
    };
    Ok((1..=(seconds / step).ceil() as u32).map(look).collect())
}

fn blobs_in(world: &mut World) -> Vec<Blob> {
    let mut blobs = Vec::new();
    for (pool, emitter, transform) in
        world.query::<(&Particles, &Emitter, &Transform)>().iter(world)
    {
        let columns = pool.columns();
        let to_world = if emitter.space == bevy_motes::Space::Local {
            *transform
        } else {
            Transform::IDENTITY
        };
        for index in (0..pool.len()).step_by(pool.len() / 500 + 1) {
            let life = columns.age[index] / columns.lifetime[index];
            let stretch = emitter.scale.x.most().abs().max(emitter.scale.y.most().abs());
            blobs.push(Blob {
                center: to_world * columns.position_of(index),
                radius: 0.5 * columns.size[index] * stretch * emitter.size_over_life.sample(life),
                alpha: emitter.color_over_life.sample(life).alpha,
            });
        }
    }
    blobs
}
