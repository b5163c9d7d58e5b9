//! `motes simulate`.

use std::{io, path::Path, time::Duration};

use bevy::prelude::*;
use bevy_motes::{Space, prelude::*};
use serde_json::json;

use super::{print, write_file};
use crate::{
    cli::Run,
    error::{Error, Result},
    offscreen::advance,
};

type Pool<'a> = (&'a Name, &'a Particles, &'a PoolStep, Option<&'a Emitter>);

pub fn run(run: &Run, csv: Option<&Path>) -> Result {
    let effect = run.load()?;
    let mut app = App::new();
    app.add_plugins(MinimalPlugins.set(run.task_pools()));
    run.start(&mut app);
    let root = run.spawn(app.world_mut(), effect);
    // Bevy's first frame takes no time.
    for delta in [Duration::ZERO].into_iter().chain(run.frames()) {
        advance(&mut app, delta);
    }

    let mut query = app.world_mut().query::<Pool>();
    let mut pools: Vec<Pool> = query.iter(app.world()).collect();
    pools.sort_by_key(|(name, ..)| name.as_str());
    if let Some(path) = csv {
        write_file(path, |out| write_csv(out, &pools).map_err(Error::write(path)))?;
    }

    let mut summary = counts(&pools);
    let hash =
        pools.iter().fold(0u64, |hash, (_, pool, ..)| hash.rotate_left(7) ^ pool.state_hash());
    summary["hash"] = format!("{hash:016x}").into();
    summary["backend"] = "cpu".into();
    summary["finished"] =
        app.world().get::<Playback>(root).is_some_and(Playback::is_finished).into();
    summary["emitters"] = pools.iter().map(|pool| (pool.0.as_str(), counts(&[*pool]))).collect();
    print(summary);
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

fn write_csv(out: impl io::Write, pools: &[Pool]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["emitter", "id", "x", "y", "z", "vx", "vy", "vz", "size", "age"])?;
    for (name, pool, step, emitter) in pools {
        // A spreadsheet would run a name that starts like a formula.
        let quote = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        let name = format!("{quote}{name}");
        let frame = if step.space() == Space::Local { step.emitter_transform() } else { default() };
        let columns = pool.columns();
        for index in 0..pool.len() {
            let growth = emitter
                .map_or(1.0, |emitter| emitter.size_over_life.sample(columns.life_of(index)));
            csv.serialize((
                &name,
                columns.key[index],
                frame.transform_point(columns.position_of(index)).to_array(),
                (frame.rotation * (frame.scale * columns.velocity_of(index))).to_array(),
                columns.size[index] * growth * frame.scale.abs().max_element(),
                columns.age[index],
            ))?;
        }
    }
    csv.flush()
}
