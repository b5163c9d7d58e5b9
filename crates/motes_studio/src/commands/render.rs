//! `motes render`, and the gallery that `motes` writes when there is no display.

use std::{collections::HashSet, fs, path::Path, time::Duration};

use bevy::{camera::RenderTarget, log::LogPlugin, prelude::*};
use bevy_motes::{Effect, prelude::*, scenes::Scene};
use image::RgbImage;
use indicatif::{ProgressBar, ProgressIterator, ProgressStyle};

use super::output::{print, protect, write_file};
use crate::{
    adapter, asset_folder,
    cli::{Output, Run},
    error::{Error, Result},
    offscreen::{self, advance, without_cameras},
    picture_file::{self, Gif},
    source::Source,
    stage::StagePlugin,
    window::quiet_log,
};

pub const PNG_SIZE: UVec2 = UVec2::new(1280, 720);
const GIF_SIZE: UVec2 = UVec2::new(640, 360);
/// Browsers slow down a GIF that asks for much more.
const GIF_FPS: f64 = 30.0;
/// Drawing runs a step behind the simulation, so a picture is taken a step later.
const STEP: Duration = Duration::from_nanos(16_666_667);

pub fn run(run: &Run, out: &Output, size: Option<UVec2>) -> Result {
    let (Output::Png(path) | Output::Gif(path)) = out;
    let effect = run.load(Some(path))?;
    match out {
        Output::Png(_) => Studio::new(run, size.unwrap_or(PNG_SIZE))?.png(run, effect, path),
        Output::Gif(_) => Studio::new(run, size.unwrap_or(GIF_SIZE))?.gif(run, effect, path),
    }
}

/// Draws each effect, or else each built-in scene, at the moment that its preview names.
pub fn gallery(effects: &[String], folder: &Path, size: UVec2) -> Result {
    let scenes =
        Scene::all().iter().filter(|_| effects.is_empty()).map(|&scene| Ok(Source::BuiltIn(scene)));
    let sources =
        effects.iter().map(|it| Source::find(it)).chain(scenes).collect::<Result<Vec<_>>>()?;
    let mut run = Run {
        effect: effects.first().cloned().unwrap_or_default(),
        seconds: 0.0,
        seed: 0,
        fps: 60.0,
        threads: None,
        // It looks the same, and a machine with no display may only imitate a GPU.
        backend: Some(Backend::Cpu),
        tuning: default(),
    };
    let mut studio = Studio::new(&run, size)?;
    fs::create_dir_all(folder).map_err(Error::write(folder))?;
    let folder = folder.canonicalize().map_err(Error::write(folder))?;
    let mut names = HashSet::new();
    for source in sources {
        let (mut inputs, own) = (Vec::new(), source.short_name());
        let effect = source.load_listing(&mut inputs)?;
        let name = [own.clone()]
            .into_iter()
            .chain((2..).map(|copy| format!("{own}-{copy}")))
            .find(|it| names.insert(it.clone()));
        let path = folder.join(name.unwrap_or_default() + ".png");
        protect(&inputs, Some(&path))?;
        run.seconds = moment_of(effect.effect()).into();
        studio.png(&run, effect, &path)?;
        print(path.display())?;
    }
    Ok(())
}

/// The preview's own. If it has none, an effect of bursts alone is caught while they are young.
fn moment_of(effect: &Effect) -> f32 {
    let (moment, emitters) = (effect.preview.moment, effect.emitters.iter().map(|it| &it.emitter));
    let flows = emitters.clone().any(|it| it.bursts.is_empty() || it.rate > 0.0);
    if flows || moment != Effect::default().preview.moment {
        return moment;
    }
    let young = emitters.map(|it| it.delay + it.bursts[0].time + 0.3 * it.lifetime.most());
    young.reduce(f32::max).map_or(moment, |it| it.min(moment))
}

struct Studio {
    app: App,
    target: RenderTarget,
    playing: Option<Entity>,
}

impl Studio {
    fn new(run: &Run, size: UVec2) -> Result<Self> {
        adapter::require()?;
        let mut app = App::new();
        let assets = asset_folder::register(&mut app, &run.root());
        app.add_plugins(
            offscreen::plugins().set(assets).set(run.task_pools()).set::<LogPlugin>(quiet_log()),
        );
        let target = offscreen::target(app.world_mut(), size);
        app.add_plugins(StagePlugin(target.clone()));
        run.start(&mut app);
        Ok(Self { app, target, playing: None })
    }

    fn load(&mut self, run: &Run, effect: EffectAsset) -> Result {
        self.playing.map(|old| self.app.world_mut().despawn(old));
        self.playing = Some(run.spawn(&mut self.app, effect)?);
        Ok(())
    }

    fn capture(&mut self, delta: Duration) -> Result<RgbImage> {
        offscreen::capture(&mut self.app, &self.target, delta).ok_or(Error::Renderer)
    }

    fn png(&mut self, run: &Run, effect: EffectAsset, path: &Path) -> Result {
        write_file(path, |out| {
            self.load(run, effect)?;
            without_cameras(&mut self.app, |app| {
                with_progress(run.frames()).for_each(|delta| advance(app, delta));
            });
            // Some of Bevy's own drawing takes a frame to follow a camera that was off.
            advance(&mut self.app, STEP);
            picture_file::png(out, &self.capture(Duration::ZERO)?).map_err(Error::write(path))
        })
    }

    fn gif(&mut self, run: &Run, effect: EffectAsset, path: &Path) -> Result {
        write_file(path, |out| {
            self.load(run, effect)?;
            let mut gif = Gif::new(out).map_err(Error::write(path))?;
            let every = (run.fps / GIF_FPS).round().max(1.0) as usize;
            // A GIF counts in hundredths of a second. Rounding each frame's end keeps its length true.
            let hundredths = |frame: usize| (frame as f64 * 100.0 / run.fps).round() as u32;
            let frames = [STEP].into_iter().chain(run.frames()).take(run.frames().len().max(1));
            for (index, delta) in frames.enumerate().progress_with(progress(run.frames().len())) {
                if index % every != 0 {
                    without_cameras(&mut self.app, |app| advance(app, delta));
                    continue;
                }
                advance(&mut self.app, delta);
                let shown = hundredths(index + every) - hundredths(index);
                gif.add(self.capture(Duration::ZERO)?, shown).map_err(Error::write(path))?;
            }
            Ok(())
        })
    }
}

fn with_progress<T>(frames: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = T> {
    let bar = progress(frames.len());
    frames.progress_with(bar)
}

/// It shows only on a terminal, and clears itself.
fn progress(frames: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left");
    ProgressBar::new(frames as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
