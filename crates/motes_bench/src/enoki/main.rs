//! Plays bevy_enoki's files in Enoki and, imported, in Motes, and compares their particles.

use std::{fs, path::PathBuf, process::ExitCode, time::Duration};

use bevy::{log::LogPlugin, prelude::*, reflect::GetPath};
use bevy_enoki::prelude::*;
use bevy_motes::prelude::*;
use clap::Parser;

#[allow(dead_code, reason = "it takes no pictures")]
#[path = "../../../motes_studio/src/offscreen.rs"]
mod offscreen;

const FRAME: Duration = Duration::from_nanos(16_666_667);
/// The first frame that is measured, and the last.
const FRAMES: (u32, u32) = (300, 900);
/// Enoki takes Euler steps and has no seed, so figures agree only to about this fraction.
const TOLERANCE: f32 = 0.08;
const MEASURES: [&str; 5] = ["x", "y", "size", "sine", "red"];

/// Fails if a mean or a deviation differs by over 8% of that quantity's root mean square.
#[derive(Parser)]
struct Command {
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

type Sample = [f32; MEASURES.len()];

fn play(setup: impl FnOnce(&mut App), sample: fn(&mut World) -> Vec<Sample>) -> Vec<Sample> {
    let mut app = App::new();
    setup(app.add_plugins(offscreen::plugins().disable::<LogPlugin>()));
    app.finish();
    app.cleanup();
    let mut all = Vec::new();
    for frame in 0..FRAMES.1 {
        offscreen::advance(&mut app, FRAME);
        if frame >= FRAMES.0 && frame % 7 == 0 {
            all.extend(sample(app.world_mut()));
        }
    }
    all
}

fn in_enoki(world: &mut World) -> Vec<Sample> {
    let store = world.query::<&ParticleStore>().single(world).expect("there is one spawner");
    let columns = ["position_x", "position_y", "scale_x", "rotation", "color_r"]
        .map(|name| store.path::<Vec<f32>>(name).expect("it is a column"));
    // Motes drops whole turns from an angle, so their sines are compared.
    let samples = (0..store.len()).map(|index| columns.map(|column| column[index]));
    samples.map(|[x, y, size, angle, red]| [x, y, size, angle.sin(), red]).collect()
}

fn in_motes(world: &mut World) -> Vec<Sample> {
    let (pool, emitter, sprite) = world
        .query::<(&Particles, &Emitter, &Billboard)>()
        .single(world)
        .expect("there is one emitter");
    let columns = pool.columns();
    let sample = |index: usize| {
        let (life, at) = (columns.age[index] / columns.lifetime[index], columns.position_of(index));
        let red = Color::from(columns.color_of(index)).to_linear().red
            * emitter.color_over_life.sample(life).red
            * sprite.brightness;
        [
            at.x,
            at.y,
            columns.size[index] * emitter.size_over_life.sample(life),
            columns.rotation.get(index).map_or(0.0, |angle| angle.sin()),
            red,
        ]
    };
    (0..pool.len()).map(sample).collect()
}

fn mean_and_deviation(samples: &[Sample], measure: usize) -> Vec2 {
    let moment = |power| {
        samples.iter().map(|it| f64::from(it[measure]).powi(power)).sum::<f64>()
            / samples.len() as f64
    };
    vec2(moment(1) as f32, (moment(2) - moment(1).powi(2)).max(0.0).sqrt() as f32)
}

fn main() -> Result<ExitCode> {
    let mut all_agree = true;
    for file in Command::parse().files {
        let folder = tempfile::tempdir()?;
        let imported = fs::read(&motes_import::import(&file, folder.path(), None)?[0].file)?;
        let imported = EffectAsset::from_bytes("imported.effect.ron", &imported, |path| {
            fs::read(folder.path().join(path))
        })?;
        let mut original: Particle2dEffect = ron::de::from_bytes(&fs::read(&file)?)?;
        original.scale_curve.iter_mut().for_each(MultiCurve::sort);
        original.color_curve.iter_mut().for_each(MultiCurve::sort);

        let start_enoki = |app: &mut App| {
            let handle = app.add_plugins(EnokiPlugin).world_mut().add_asset(original);
            app.world_mut().spawn((ParticleSpawner::default(), ParticleEffectHandle(handle)));
        };
        let start_motes = |app: &mut App| {
            let handle = app.add_plugins(MotesPlugin::default()).world_mut().add_asset(imported);
            app.world_mut().spawn(ParticleEffect(handle));
        };
        let (theirs, ours) = (play(start_enoki, in_enoki), play(start_motes, in_motes));
        let share = ours.len() as f32 / theirs.len() as f32;
        println!("{}: {:.1}% as many particles", file.display(), 100.0 * share);
        all_agree &= (share - 1.0).abs() < TOLERANCE;
        for (measure, name) in MEASURES.iter().enumerate() {
            let [theirs, ours] = [&theirs, &ours].map(|it| mean_and_deviation(it, measure));
            let agree = ours.abs_diff_eq(theirs, TOLERANCE * theirs.length() + 1e-3);
            println!(
                "  {name:<6}{:>10.2} ± {:<10.2}Enoki{:>10.2} ± {:<10.2}{}",
                ours.x,
                ours.y,
                theirs.x,
                theirs.y,
                if agree { "" } else { "differs" }
            );
            all_agree &= agree;
        }
    }
    Ok(if all_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
