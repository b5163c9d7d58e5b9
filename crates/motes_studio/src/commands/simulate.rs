//! `motes simulate`.

use std::{io, path::Path, time::Duration};

use bevy::prelude::*;
use bevy_motes::{BackendStatus, Space, prelude::*, read_particles};
use serde_json::json;

use super::{
    headless,
    output::{print, write_file},
};
use crate::{
    adapter, asset_folder,
    cli::Run,
    error::{Error, Result},
    model::ModelPlugin,
    model_files::models_of,
    offscreen::{self, advance},
    window::quiet_log,
};

type Pool<'a> = (&'a Name, &'a Particles, &'a PoolStep, Option<&'a Emitter>);

pub fn run(run: &Run, csv: Option<&Path>) -> Result {
    let effect = run.load(csv)?;
    let mut app = App::new();
    let wants_gpu = run.backend.unwrap_or(effect.effect().backend) == Backend::Gpu;
    if wants_gpu && adapter::require().is_ok() {
        let assets = asset_folder::register(&mut app, &run.root());
        app.add_plugins((
            offscreen::plugins().set(assets).set(run.task_pools()).set(quiet_log()),
            ModelPlugin,
        ));
    } else if !models_of(&effect).is_empty() {
        headless::add_loaders(&mut app, &run.root(), run.task_pools());
        app.add_plugins(ModelPlugin);
    } else {
        app.add_plugins(MinimalPlugins.set(run.task_pools()));
        if wants_gpu {
            app.add_plugins(quiet_log());
        }
    }
    run.start(&mut app);
    let root = run.spawn(&mut app, effect)?;
    run.frames().for_each(|delta| advance(&mut app, delta));
    let ran = app.world().get::<BackendStatus>(root).map(BackendStatus::running);
    let is_on_gpu = ran == Some(Backend::Gpu);
    if is_on_gpu {
        fetch_particles(&mut app)?;
    }

    let mut query = app.world_mut().query::<Pool>();
    let mut pools: Vec<Pool> = query.iter(app.world()).collect();
    pools.sort_by_key(|(name, ..)| name.as_str());
    if let Some(path) = csv {
        write_file(path, |out| {
            write_csv(out, &pools).map_err(io_error).map_err(Error::write(path))
        })?;
        if path == Path::new("-") {
            return Ok(());
        }
    }

    let mut summary = counts(&pools);
    let hash =
        pools.iter().fold(0u64, |hash, (_, pool, ..)| hash.rotate_left(7) ^ pool.state_hash());
    summary["hash"] = format!("{hash:016x}").into();
    summary["backend"] = if is_on_gpu { "gpu" } else { "cpu" }.into();
    summary["finished"] =
        app.world().get::<Playback>(root).is_some_and(Playback::is_finished).into();
    summary["emitters"] = pools.iter().map(|pool| (pool.0.as_str(), counts(&[*pool]))).collect();
    print(summary)
}

/// Puts the GPU's particles where the CPU's would be. The app is not to run on afterwards.
fn fetch_particles(app: &mut App) -> Result {
    // The GPU's last report says whether the effect has finished.
    (0..2).for_each(|_| advance(app, Duration::ZERO));
    let world = app.world_mut();
    let emitters: Vec<Entity> =
        world.query_filtered::<Entity, With<Particles>>().iter(world).collect();
    let copy = |&emitter: &Entity| Some((emitter, read_particles(world, emitter)?));
    let copies: Option<Vec<_>> = emitters.iter().map(copy).collect();
    world.insert_batch(copies.ok_or(Error::Renderer)?);
    Ok(())
}

fn counts(pools: &[Pool]) -> serde_json::Value {
    let sum = |count: fn(&Particles) -> u64| {
        pools.iter().fold(0u64, |sum, (_, pool, ..)| sum.saturating_add(count(pool)))
    };
    json!({
        "live": sum(|pool| pool.len() as u64),
        "born": sum(|pool| pool.tally().born),
        "died": sum(|pool| pool.tally().died),
        "dropped": sum(|pool| pool.tally().dropped),
    })
}

fn write_csv(out: impl io::Write, pools: &[Pool]) -> csv::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["emitter", "id", "x", "y", "z", "vx", "vy", "vz", "size", "age"])?;
    for (name, pool, step, emitter) in pools {
        // A spreadsheet would run a name that starts like a formula.
        let quote = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        let name = format!("{quote}{name}");
        let frame = if step.space() == Space::Local { step.emitter_transform() } else { default() };
        // Sizes go by the middle one of the three factors.
        let scale = frame.scale.abs();
        let scale = scale.element_sum() - scale.max_element() - scale.min_element();
        let columns = pool.columns();
        for index in 0..pool.len() {
            let growth = emitter
                .map_or(1.0, |emitter| emitter.size_over_life.sample(columns.life_of(index)));
            csv.serialize((
                &name,
                columns.key[index],
                frame.transform_point(columns.position_of(index)).to_array(),
                (frame.rotation * (frame.scale * columns.velocity_of(index))).to_array(),
                columns.size[index] * growth * columns.scale_of(index).y.abs() * scale,
                columns.age[index],
            ))?;
        }
    }
    Ok(csv.flush()?)
}

/// The library's own conversion hides the kind, which tells a closed pipe from a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(why) => io::Error::new(why.kind(), error),
        _ => error.into(),
    }
}
